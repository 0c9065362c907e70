"""Parsing a formula into its target and terms, by R's rules."""

from collections.abc import Iterable
from dataclasses import replace

from linreg_gui.data.limits import MAX_TERMS
from linreg_gui.data.table import Table
from linreg_gui.design.computed import with_derived_inputs
from linreg_gui.design.expression import (
    Apply,
    Expression,
    ExpressionError,
    Name,
    Number,
    bind,
    label,
)
from linreg_gui.design.expression.binding import bind_any, column_named, kind_of
from linreg_gui.design.expression.operations import COMPARISONS, Precedence
from linreg_gui.design.expression.parser import Parser, whole_number
from linreg_gui.design.expression.tokens import Token
from linreg_gui.design.expression.writing import precedence
from linreg_gui.design.factors import Variable
from linreg_gui.design.formula import MAX_DEGREE, Formula, Predictor
from linreg_gui.design.splines import MAX_DF, NaturalSpline

Terms = list[frozenset[Predictor]]
CATEGORY_FUNCTIONS = ("C", "factor", "as.factor")
SPLINE_FUNCTIONS = ("spline", "ns")
TERM_FUNCTIONS = (*CATEGORY_FUNCTIONS, *SPLINE_FUNCTIONS, "poly")


def parse_formula(table: Table, text: str, base: Formula, setting: str = "formula") -> Formula:
    """Return `base` with the text's terms and intercept, and its target if it has one.

    A mistake raises an `ExpressionError` about the given setting.
    """
    try:
        return _FormulaParser(text, table).formula(base)
    except ExpressionError as error:
        raise error.located(setting, text) from None


def with_target(table: Table, formula: Formula, target: Expression, text: str) -> Formula:
    """Replace the formula's target by an expression that was parsed from this text."""
    if isinstance(target, Name):
        return replace(formula, y=column_named(table, target).name, target=None)
    bound = bind(target, table)
    if not bound.names:
        raise ExpressionError("The target needs a column.", target.span)
    name = text[target.span[0] : target.span[1]]
    variable = Variable.of(with_derived_inputs(bound, table), name)
    return replace(formula, y=bound.names[0], target=variable)


class _FormulaParser(Parser):
    """A parser of formulas. From the lowest precedence: + and -, * and /, %in%, : and ^."""

    def __init__(self, text: str, table: Table) -> None:
        super().__init__(text, table.by_name)
        self.table = table
        self.intercept = True
        self.special: tuple[str, ...] = ()
        self.seen: dict[Predictor, Predictor] = {}  # in order of first appearance

    def formula(self, base: Formula) -> Formula:
        if (first := self.peek()).text == "cbind" and self.at("(", ahead=1):
            message = "Put the successes before ~, and give their total as the trials column."
            raise ExpressionError(message, first.span)
        if (target := self.left_side()) is not None:
            base = with_target(self.table, base, target, self.text)
        if not base.y:
            message = "A formula has its target, then ~, then its terms, as in y ~ x."
            raise ExpressionError(message, (0, len(self.text)))
        self.special = base.special_columns(self.table)
        found = self.sum()
        if self.at(*COMPARISONS, "and", "or"):
            raise _arithmetic_error(self.peek())
        self.finish()
        order = {predictor: place for place, predictor in enumerate(self.seen)}
        terms = [tuple(sorted(term, key=order.__getitem__)) for term in found]
        return replace(base, intercept=self.intercept).with_terms(self.table, terms)

    def sum(self) -> Terms:
        """Parse terms joined by + and -. A lone 0 or 1 sets the intercept."""
        terms: dict[frozenset[Predictor], None] = {}
        first = self.peek()
        while True:
            adding = True
            while self.at("+", "-"):
                adding ^= self.take().text == "-"
            token = self.peek()
            alone = self.at("+", "-", ")", ahead=1) or self.peek(1).kind == "end"
            if token.kind == "number" and self.at("or", ahead=1):
                message = "Random effects such as (1 | group) cannot be fitted here."
                raise ExpressionError(message, (token.span[0], self.peek(1).span[1]))
            if token[:2] in (("number", "0"), ("number", "1")) and alone:
                self.intercept = (self.take().text == "1") == adding
            elif adding:
                terms |= dict.fromkeys(self.product())
                if len(terms) > MAX_TERMS:
                    raise _too_many_terms_error(self.span_from(first))
            else:
                for term in self.product():
                    terms.pop(term, None)
            if not self.at("+", "-"):
                return list(terms)

    def limited(self, terms: Iterable[frozenset[Predictor]], first: Token) -> Terms:
        """Remove duplicate terms, and raise an error if more than `MAX_TERMS` remain."""
        distinct = list(dict.fromkeys(terms))
        if len(distinct) > MAX_TERMS:
            raise _too_many_terms_error(self.span_from(first))
        return distinct

    def crossed(self, left: Terms, right: Terms, first: Token) -> Terms:
        """The interaction of each term in `left` with each term in `right`."""
        if len(left) * len(right) > 2 * MAX_TERMS:
            raise _too_many_terms_error(self.span_from(first))
        return self.limited((one | other for one in left for other in right), first)

    def product(self) -> Terms:
        """Parse crossing (a * b) and nesting (a / b)."""
        first = self.peek()
        terms = self.within()
        while self.at("*", "/"):
            nesting = self.take().text == "/"
            right = self.within()
            if nesting:
                added = self.crossed([frozenset().union(*terms)], right, first)
            else:
                added = right + self.crossed(terms, right, first)
            terms = self.limited(terms + added, first)
        return terms

    def within(self) -> Terms:
        """Parse a %in% b."""
        first = self.peek()
        terms = self.interaction()
        while self.accept("in"):
            terms = self.crossed(terms, [frozenset().union(*self.interaction())], first)
        return terms

    def interaction(self) -> Terms:
        first = self.peek()
        terms = self.power()
        while self.accept(":"):
            terms = self.crossed(terms, self.power(), first)
        return terms

    def power(self) -> Terms:
        """Parse ^: a power of one number, or else interactions up to that order."""
        first = self.peek()
        terms = self.operand()
        if not self.accept("^"):
            return terms
        exponent = self.expression(Precedence.SIGN)
        lone = next(iter(terms[0])) if len(terms) == 1 == len(terms[0]) else None
        if lone and len(lone.powers) == 1 and not lone.expansion and first[:2] != ("sign", "."):
            base = lone.variable.expression
            if lone.powers != (1,):
                base = Apply("^", (base, Number(lone.powers[0])))
            raised = Apply("^", (base, bind(exponent, self.table)))
            text = self.typed(self.span_from(first))
            plain = first.kind != "sign" and lone.variable.column and lone.powers == (1,)
            name = f"{lone.name}^{self.typed(exponent.span)}" if plain else text
            return self.as_term(_numeric(raised, text, name))
        result, highest = terms, whole_number(exponent, range(1, MAX_TERMS + 1), "Here the power")
        for _ in range(min(highest, len(terms)) - 1):
            result = self.crossed(terms, result, first)
        return result

    def operand(self) -> Terms:
        token = self.peek()
        if self.accept("("):
            with self.nested():
                terms = self.sum()
            if self.at(*COMPARISONS):
                raise _arithmetic_error(self.peek())
            self.close(token)
            return terms
        if self.accept("."):
            others = (each for each in self.table.columns if each.name not in self.special)
            return [term for each in others for term in self.as_term(Predictor.of_column(each))]
        if token.kind == "number":
            raise self.unquoted_column(token) or _arithmetic_error(token)
        if token.kind == "name" and self.at("(", ahead=1):
            if token.text == "offset":
                raise ExpressionError("An offset is given as the exposure column.", token.span)
            if token.text == "c":
                raise ExpressionError("There is no function “c”.", token.span, "C")
            if token.text in TERM_FUNCTIONS:
                return self.as_term(self.special_call())
        return self.as_term(self.predictor(self.atom(), token))

    def predictor(self, expression: Expression, first: Token) -> Predictor:
        """Make a predictor of the expression that was just parsed, which began at `first`."""
        text = self.typed(self.span_from(first))
        try:
            if isinstance(expression, Name):
                return Predictor.of_column(column_named(self.table, expression))
            bound = bind_any(expression, self.table)
        except ExpressionError as error:
            raise self.unquoted_column(first) or error from None
        if not bound.names:
            raise ExpressionError("A term needs a column.", self.span_from(first))
        if kind_of(bound, self.table) == "text":
            return Predictor(Variable.of(bound, text), (), text, text)
        return _numeric(bound, text, text)

    def special_call(self) -> Predictor:
        """Parse C(code), poly(x, 3) or spline(x, 4)."""
        function, opening, first = self.take(), self.take(), self.peek()
        expression = self.expression()
        inner, span = self.predictor(expression, first), self.span_from(first)
        if inner.powers not in ((), (1,)):
            inner = Predictor(Variable.of(bind(expression, self.table), inner.name), (1,), "", "")
        if function.text in CATEGORY_FUNCTIONS:
            if self.at(","):
                message = f"{function.text} takes one column. Its baseline is a setting of its own."
                raise ExpressionError(message, self.peek().span)
            self.close(opening)
            text = self.typed(self.span_from(function))
            return Predictor(replace(inner.variable, name=text), (), text, text)
        if inner.is_category:
            message = f"“{inner.name}” holds text, and {function.text} needs numbers."
            raise ExpressionError(message, span)
        if function.text in SPLINE_FUNCTIONS:
            return self.spline(inner.variable, function, opening)
        if not self.accept(","):
            message = f"poly needs a degree, as in poly({self.typed(span)}, 2)."
            raise ExpressionError(message, self.span_from(function))
        degree = whole_number(self.expression(), range(1, MAX_DEGREE + 1), "The degree")
        if [self.peek(ahead).text for ahead in range(3)] == [",", "raw", "="]:  # as R needs it
            self.place += 4 if self.peek(3).text in ("TRUE", "T") else 0
        self.close(opening)
        variable, text = inner.variable, self.typed(self.span_from(function))
        if variable.column:
            return inner.polynomial(degree)
        if precedence(expression) < Precedence.ATOM and first.text != "I":
            variable = replace(variable, name=f"({variable.key})")
        name = text if degree > 1 else variable.name
        return Predictor(variable, tuple(range(1, degree + 1)), text, name)

    def spline(self, variable: Variable, function: Token, opening: Token) -> Predictor:
        """Parse the rest of spline(x, 4) or ns(x, df = 4)."""
        if not self.accept(","):
            message = f"A spline needs its number of terms, as in spline({variable.key}, 4)."
            raise ExpressionError(message, self.span_from(function))
        if self.peek().text == "df" and self.at("=", ahead=1):
            self.place += 2
        df = whole_number(self.expression(), range(1, MAX_DF + 1), "The number of terms")
        self.close(opening)
        text = self.typed(self.span_from(function))
        return Predictor(variable, (1,), text, text, NaturalSpline(df))

    def as_term(self, predictor: Predictor) -> Terms:
        """Return the predictor as a term, in the spelling that the formula first gave it."""
        variable = predictor.variable
        expression = with_derived_inputs(variable.expression, self.table)
        if expression is not variable.expression:
            predictor = replace(predictor, variable=replace(variable, expression=expression))
        return [frozenset([self.seen.setdefault(predictor, predictor)])]


def _numeric(expression: Expression, text: str, name: str) -> Predictor:
    """Make a numeric predictor. A whole power is split from its base, which can be centred."""
    if isinstance(expression, Apply) and expression.operation == "^":
        base, exponent = expression.operands
        if isinstance(exponent, Number) and exponent.value in range(1, MAX_DEGREE + 1):
            variable = Variable.of(base, base.name if isinstance(base, Name) else label(base))
            return Predictor(variable, (int(exponent.value),), text, name)
    return Predictor(Variable.of(expression, name), (1,), text, name)


def _arithmetic_error(token: Token) -> ExpressionError:
    return ExpressionError(
        "Among the terms, arithmetic and comparisons go inside I(), as in I(2*x) or I(x > 0).",
        token.span,
    )


def _too_many_terms_error(span: tuple[int, int]) -> ExpressionError:
    return ExpressionError(f"This makes more than {MAX_TERMS:,} terms, which is the limit.", span)
