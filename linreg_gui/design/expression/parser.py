"""Parsing text into a syntax tree, by precedence climbing."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from linreg_gui.design.expression.operations import (
    COMPARISONS,
    FUNCTIONS,
    OPERATIONS,
    Precedence,
)
from linreg_gui.design.expression.tokens import (
    ExpressionError,
    Token,
    nearest,
    quote_name,
    tokens_of,
)
from linreg_gui.design.expression.tree import Apply, Expression, Name, Number, Span, Text

MAX_DEPTH = 100
_INFIX = {sign: OPERATIONS[sign].precedence for sign in ("or", "and", "+", "-", "*", "/", "^")}
_INFIX |= dict.fromkeys((*COMPARISONS, "=", "in", "not"), Precedence.COMPARISON)
_OTHER_NAMES = {"ln": "log", "arctan": "atan", "is.na": "missing", "if_else": "ifelse"}
_OPTIONS = {
    "lag": (range(1, 10**8), 1, "The number of rows"),
    "diff": (range(1, 10**8), 1, "The number of rows"),
    "round": (range(-15, 16), 0, "The number of decimals"),
}
"""For a function with an optional second argument: its values, its default and its meaning."""

MAX_INTERVALS = 1000


def parse(text: str, columns: Collection[str] = ()) -> Expression:
    """Parse one expression. A column called pi hides the constant; `columns` also help messages."""
    parser = Parser(text, columns)
    expression = parser.expression()
    parser.finish()
    return expression


def parse_equation(
    text: str, columns: Collection[str] = ()
) -> tuple[Expression | None, Expression]:
    """Parse `y ~ …` or `y = …` into its two sides. The left side is None if there is none."""
    parser = Parser(text, columns)
    left, right = parser.left_side(), parser.expression()
    parser.finish()
    return left, right


class Parser:
    """A recursive-descent parser of expressions. The parser of formulas extends it."""

    def __init__(self, text: str, columns: Collection[str] = ()) -> None:
        self.text = text
        self.columns = columns
        self.tokens = tokens_of(text)
        self.place = 0
        self._nesting = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.place + ahead, len(self.tokens) - 1)]

    def at(self, *signs: str, ahead: int = 0) -> bool:
        """Whether the next token, or the one `ahead` of it, is one of these signs."""
        token = self.peek(ahead)
        return token.kind == "sign" and token.text in signs

    def take(self) -> Token:
        token = self.peek()
        self.place += 1
        return token

    def accept(self, *signs: str) -> bool:
        """Consume the next token if it is one of these signs."""
        if found := self.at(*signs):
            self.place += 1
        return found

    def span_from(self, first: Token) -> Span:
        return first.span[0], self.peek(-1).span[1]

    def close(self, opening: Token) -> None:
        """Consume the bracket that closes `opening`, or raise an error."""
        if self.accept("]" if opening.text == "[" else ")"):
            return
        if self.peek().kind == "end":
            raise ExpressionError("This bracket is not closed.", opening.span)
        raise self.unexpected()

    def finish(self) -> None:
        """Raise an error if any token is left."""
        if self.peek().kind != "end":
            raise self.unexpected()

    def unexpected(self) -> ExpressionError:
        """The error for a next token that cannot follow those before it."""
        token = self.peek()
        if error := self.unquoted_column(token):
            return error
        if token.kind == "end":
            if not self.place:
                return ExpressionError("The expression is empty.", token.span)
            last = self.peek(-1).span
            return ExpressionError(f"Something must follow “{self.typed(last)}”.", last)
        typed = self.typed(token.span)
        if self.at(",") and self.peek(1).kind == "number" and self.peek(-1).kind == "number":
            return ExpressionError("Numbers are written with a decimal point here.", token.span)
        if token.kind == "sign" and token.text != "(":
            place = f"after “{self.typed(self.peek(-1).span)}”" if self.place else "first"
            return ExpressionError(f"“{typed}” cannot come {place}.", token.span)
        return ExpressionError(f"An operator is missing before “{typed}”.", token.span)

    def typed(self, span: Span) -> str:
        """The source text in this span."""
        return self.text[span[0] : span[1]]

    def unquoted_column(self, token: Token) -> ExpressionError | None:
        """Return an error if this token is part of a column name that needs backticks."""
        at = token.span[0]
        for name in sorted(self.columns, key=len, reverse=True):
            start = self.text.find(name, max(at - len(name) + 1, 0), at + len(name))
            if start >= 0 and quote_name(name) != name and self.text[start - 1 : start] != "`":
                message = f"The name “{name}” needs backticks."
                return ExpressionError(message, (start, start + len(name)), quote_name(name))
        return None

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Count one level of nesting, and raise an error beyond `MAX_DEPTH`."""
        self._nesting += 1
        if self._nesting > MAX_DEPTH:
            raise _too_deep(self.peek().span)
        yield
        self._nesting -= 1

    def left_side(self) -> Expression | None:
        """Parse the left side and consume its `~` or `=`. Return None if there is no left side."""
        signs = {token.text for token in self.tokens if token.kind == "sign"}
        if self.accept("~", "=") or signs.isdisjoint("~="):
            return None
        left = self.expression(Precedence.OR if "~" in signs else Precedence.SUM)
        if not self.accept("~", "="):
            raise self.unexpected()
        return left

    def expression(self, lowest: int = Precedence.OR) -> Expression:
        """Parse an expression whose operators have at least this precedence."""
        with self.nested():
            first = self.peek()
            left = self._prefixed()
            while self.at(*_INFIX) and (precedence := _INFIX[self.peek().text]) >= lowest:
                if precedence == Precedence.COMPARISON:
                    left = self._comparisons(left, first)
                else:
                    sign = self.take().text
                    right = self.expression(Precedence.SIGN if sign == "^" else precedence + 1)
                    left = self._apply(sign, first, left, right)
            return left

    def _apply(self, operation: str, first: Token, *operands: Expression) -> Apply:
        """Make an operation's node, spanning from `first` to the last token consumed."""
        node = Apply(operation, operands, span=self.span_from(first))
        if node.depth > MAX_DEPTH:
            raise _too_deep(node.span)
        return node

    def _comparisons(self, left: Expression, first: Token) -> Expression:
        """Membership, one comparison, or a chain such as 1 < x < 5."""
        if self.at("in", "not"):
            negated = self.at("in", ahead=1) and self.accept("not")
            if not self.accept("in"):
                raise self.unexpected()
            among = self._apply("in", first, left, *self._choices())
            return self._apply("not", first, among) if negated else among
        chain: Expression | None = None
        while self.at(*COMPARISONS, "="):
            sign = self.take().text
            right = self.expression(Precedence.SUM)
            link = self._apply("==" if sign == "=" else sign, first, left, right)
            chain, left = self._apply("and", first, chain, link) if chain else link, right
        assert chain is not None
        return chain

    def _at_r_list(self) -> bool:
        """Whether a list starts here with c(, as R writes it."""
        return self.peek()[:2] == ("name", "c") and self.at("(", ahead=1)

    def _choices(self) -> list[Expression]:
        """Parse a list in brackets, such as (1, 2), [1, 2] or c(1, 2)."""
        if self._at_r_list():
            self.take()
        opening = self.peek()
        if not self.accept("(", "["):
            raise ExpressionError("“in” needs a list, such as (1, 2) or ('a', 'b').", opening.span)
        choices = [self.expression(Precedence.SUM)]
        while self.accept(",") and not self.at(")", "]"):
            choices.append(self.expression(Precedence.SUM))
        self.close(opening)
        return choices

    def _prefixed(self) -> Expression:
        """Parse an operand with any unary operator: not, + or -."""
        first = self.peek()
        if self.accept("not"):
            return self._apply("not", first, self.expression(Precedence.NOT))
        if self.accept("+"):
            return self.expression(Precedence.SIGN)
        if self.accept("-"):
            operand = self.expression(Precedence.SIGN)
            if isinstance(operand, Number) and operand.value > 0:
                return Number(-operand.value, f"-{operand.spelling}", span=self.span_from(first))
            return self._apply("negative", first, operand)
        return self.atom()

    def atom(self) -> Expression:
        """A number, a name, a text, a call, or an expression in brackets."""
        token = self.peek()
        if self.accept("("):
            inner = self.expression()
            self.close(token)
            return inner if isinstance(inner, Name) else replace(inner, span=self.span_from(token))
        if token.kind in ("sign", "end"):
            raise self.unexpected()
        self.take()
        if token.kind == "number":
            if not math.isfinite(value := float(token.text)):
                raise ExpressionError("This number is too large.", token.span)
            return Number(value, token.text, span=token.span)
        if token.kind == "text":
            return Text(token.text, span=token.span)
        if token.kind == "name" and self.at("("):
            return self._call(token)
        if token.kind == "name" and token.text in ("pi", "π") and token.text not in self.columns:
            return Number(math.pi, "pi", span=token.span)
        return Name(token.text, span=token.span)

    def _call(self, name: Token) -> Expression:
        """Parse a function call whose name has just been consumed."""
        function = name.text.removeprefix("np.")
        function = _OTHER_NAMES.get(function, function)
        if function not in (*FUNCTIONS, "I"):
            raise self.unquoted_column(self.peek()) or ExpressionError(
                f"There is no function “{name.text}”. There are {', '.join(FUNCTIONS)}; "
                "a product needs its *.",
                name.span,
                nearest(function, FUNCTIONS),
            )
        opening = self.take()
        operand = self.expression()
        if function == "cut":
            return self._cut(name, opening, operand)
        others = self._other_arguments(function, name)
        if self.at(","):
            wanted = {"ifelse": "three values"}.get(function, "one value")
            wanted = "at most two values" if function in _OPTIONS else wanted
            raise ExpressionError(f"{function} takes {wanted}.", self.peek().span)
        self.close(opening)
        if function == "I":
            span = self.span_from(name)
            return operand if isinstance(operand, Name) else replace(operand, span=span)
        return self._apply(function, name, operand, *others)

    def _other_arguments(self, function: str, name: Token) -> list[Expression]:
        """Parse a call's arguments after the first. An option at its default is left out."""
        if function == "ifelse":
            branches = [self.expression() for _ in range(2) if self.accept(",")]
            if len(branches) < 2:
                message = "ifelse takes a condition and two values, as in ifelse(x > 0, x, 0)."
                raise ExpressionError(message, self.span_from(name))
            return branches
        if function in _OPTIONS and self.accept(","):
            allowed, default, meaning = _OPTIONS[function]
            value = whole_number(self.expression(), allowed, meaning)
            return [] if value == default else [Number(float(value))]
        return []

    def _cut(self, name: Token, opening: Token, operand: Expression) -> Expression:
        """Parse the rest of cut(x, 4), cut(x, 10, 20) or cut(x, c(10, 20))."""
        if not self.accept(","):
            message = "cut needs a number of intervals or its breaks, as in cut(x, c(10, 20))."
            raise ExpressionError(message, self.span_from(name))
        operation = "cut"
        if self.at("(", "[") or self._at_r_list():
            others = self._choices()
        elif self.peek().kind == "number" and not self.at(",", ahead=1):
            number = whole_number(
                self.expression(), range(2, MAX_INTERVALS + 1), "The number of intervals"
            )
            operation, others = "cut_equal", [Number(float(number))]
        else:
            others = [self.expression()]
            while self.accept(","):
                others.append(self.expression())
        self.close(opening)
        return self._apply(operation, name, operand, *others)


def whole_number(node: Expression, allowed: range, subject: str) -> int:
    """Return the node's integer value, or raise an error about `subject` if it is not `allowed`."""
    if isinstance(node, Number) and node.value % 1 == 0 and int(node.value) in allowed:
        return int(node.value)
    message = f"{subject} must be a whole number from {allowed[0]} to {allowed[-1]:,}."
    raise ExpressionError(message, node.span)


def _too_deep(span: Span) -> ExpressionError:
    message = f"The expression is nested too deeply: the limit is {MAX_DEPTH} levels."
    return ExpressionError(message, span)
