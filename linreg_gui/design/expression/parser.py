"""From text to a tree, by precedence climbing."""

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
_OTHER_NAMES = {"ln": "log", "arctan": "atan", "is.na": "missing"}


def parse(text: str, columns: Collection[str] = ()) -> Expression:
    """One expression. Of `columns`, one called pi hides the number, and the rest help messages."""
    parser = Parser(text, columns)
    expression = parser.expression()
    parser.finish()
    return expression


def parse_equation(
    text: str, columns: Collection[str] = ()
) -> tuple[Expression | None, Expression]:
    """The two sides of `y ~ …` or `y = …`. The left is None if the text has only a right side."""
    parser = Parser(text, columns)
    left, right = parser.left_side(), parser.expression()
    parser.finish()
    return left, right


class Parser:
    """A place in a text's tokens. The parser of formulas builds on it."""

    def __init__(self, text: str, columns: Collection[str] = ()) -> None:
        self.text = text
        self.columns = columns
        self.tokens = tokens_of(text)
        self.place = 0
        self._nesting = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.place + ahead, len(self.tokens) - 1)]

    def at(self, *signs: str, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.kind == "sign" and token.text in signs

    def take(self) -> Token:
        token = self.peek()
        self.place += 1
        return token

    def accept(self, *signs: str) -> bool:
        """Pass over one of these signs, if it comes next."""
        if found := self.at(*signs):
            self.place += 1
        return found

    def span_from(self, first: Token) -> Span:
        return first.span[0], self.peek(-1).span[1]

    def close(self, opening: Token) -> None:
        if self.accept("]" if opening.text == "[" else ")"):
            return
        if self.peek().kind == "end":
            raise ExpressionError("This bracket is not closed.", opening.span)
        raise self.unexpected()

    def finish(self) -> None:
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
        return self.text[span[0] : span[1]]

    def unquoted_column(self, token: Token) -> ExpressionError | None:
        """The error for a column's name that covers this token and lacks its backticks."""
        at = token.span[0]
        for name in sorted(self.columns, key=len, reverse=True):
            start = self.text.find(name, max(at - len(name) + 1, 0), at + len(name))
            if start >= 0 and quote_name(name) != name and self.text[start - 1 : start] != "`":
                message = f"The name “{name}” needs backticks."
                return ExpressionError(message, (start, start + len(name)), quote_name(name))
        return None

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._nesting += 1
        if self._nesting > MAX_DEPTH:
            raise _too_deep(self.peek().span)
        yield
        self._nesting -= 1

    def left_side(self) -> Expression | None:
        """What stands before `~` or `=`, which is passed over too; None if nothing does."""
        signs = {token.text for token in self.tokens if token.kind == "sign"}
        if self.accept("~", "=") or signs.isdisjoint("~="):
            return None
        left = self.expression(Precedence.OR if "~" in signs else Precedence.SUM)
        if not self.accept("~", "="):
            raise self.unexpected()
        return left

    def expression(self, lowest: int = Precedence.OR) -> Expression:
        """As much as is joined by operators of this precedence or a higher one."""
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

    def _choices(self) -> list[Expression]:
        if self.peek()[:2] == ("name", "c") and self.at("(", ahead=1):  # as R writes a list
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
        function = name.text.removeprefix("np.")
        function = _OTHER_NAMES.get(function, function)
        if function not in (*FUNCTIONS, "missing", "I"):
            raise self.unquoted_column(self.peek()) or ExpressionError(
                f"There is no function “{name.text}”. There are {', '.join(FUNCTIONS)}; "
                "a product needs its *.",
                name.span,
                nearest(function, FUNCTIONS),
            )
        opening = self.take()
        operand = self.expression()
        if self.at(","):
            raise ExpressionError(f"{function} takes one value.", self.peek().span)
        self.close(opening)
        if function != "I":
            return self._apply(function, name, operand)
        return operand if isinstance(operand, Name) else replace(operand, span=self.span_from(name))


def _too_deep(span: Span) -> ExpressionError:
    message = f"The expression is nested too deeply: the limit is {MAX_DEPTH} levels."
    return ExpressionError(message, span)
