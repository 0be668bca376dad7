"""Works out a model's lines. `ast` only reads them: what is not in the grammar below is refused, and nothing is run."""

import ast
import json
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from aiguillage.errors import ToolError, did_you_mean
from aiguillage.language.numerals import json_number
from aiguillage.language.text import fold
from aiguillage.models.reply_text import json_in, without_thinking
from aiguillage.runs.events import RequestedCall
from aiguillage.tools.arguments import checked_arguments
from aiguillage.tools.calculator import evaluate
from aiguillage.tools.known import stems
from aiguillage.tools.operations import FUNCTIONS
from aiguillage.tools.tool import Tool
from aiguillage.tracks.agent.facts import TABLE, Facts, Figure, Result, Term, exact, key_of, values_in
from aiguillage.tracks.documents.working import CONSTANTS

ANSWER = "answer"
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "mod", ast.Pow: "^"}
_COMPARISONS: dict[type, tuple[str, Callable[[Any, Any], bool]]] = {
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("≤", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: ("≥", operator.ge),
    ast.Eq: ("=", operator.eq),
    ast.NotEq: ("≠", operator.ne),
}
_OPPOSITES = {"<": "≥", "≥": "<", ">": "≤", "≤": ">", "=": "≠", "≠": "="}
# How a rate, or a smaller unit, is written in a calculation: 0.9 for 10 % off.
_FORMS: dict[str, Callable[[Decimal], Decimal]] = {
    "{}": lambda number: number,
    "({} / 100)": lambda number: number * 100,
    "(1 + {} / 100)": lambda number: number * 100 - 100,
    "(1 - {} / 100)": lambda number: 100 - number * 100,
    "({} * 1000)": lambda number: number / 1000,
    "({} / 1000)": lambda number: number * 1000,
}
# A unit after a number, or the result that the model expects.
_AFTERTHOUGHT = re.compile(r"(?<=[\w)])\s*[=≈]\s*-?[\d.,]+[^=#]*(?=#|$)|(?<=\d) ?[^\s\d#()*+=<>.,-]+\s*(?=#|$)")
_LIKE_A_SIGNATURE = re.compile(r"((?:\(|, )[^\W\d]\w*): ")


class Halt(Exception):
    """The lines can go no further. The text is for the model."""


class Untraced(Halt):
    """A value comes from nowhere."""


class Unseen(Halt):
    """The model must read a result before it can use it."""


class Waits(Halt):
    def __init__(self, call: RequestedCall) -> None:
        self.call = call


@dataclass
class Worked:
    """One sample, as far as the results at hand take it."""

    text: str
    facts: Facts
    answer: Term | None = None
    halt: Exception | None = None
    verdicts: list[Term] = field(default_factory=list)
    """The comparisons that were made, each written as it holds."""
    used: list[Result] = field(default_factory=list)
    _names: dict[str, Term] = field(default_factory=dict)
    _name: str = ""

    def __post_init__(self) -> None:
        self.text = re.sub(r"(?m)^```.*\n?", "", without_thinking(self.text)).strip()
        try:
            self._follow(self._statements())
            last = next(reversed(self._names.values()), None)
            self.answer = self._names.get(ANSWER) or (last if last and last.figures and not last.lone else None)
            if self.answer is None:
                raise Unseen if self.used else Halt(f"No line begins with '{ANSWER} ='.")
            if self.answer.lone and isinstance(self.answer.value, dict) and self.unit:
                with suppress(Unseen):
                    self.answer = self._only_figure(self.answer, self.unit)
        except (Halt, ToolError) as halt:
            self.halt = halt

    @property
    def unit(self) -> str:
        """What the model noted beside its answer."""
        noted = re.search(rf"(?m)^\s*{ANSWER}\s*=.*# *([^\d#\n]{{1,24}})$", self.text)
        return noted[1].strip() if noted and len(noted[1].split()) <= 3 else ""

    def _statements(self) -> list[ast.stmt]:
        with suppress(ValueError, KeyError, TypeError, AttributeError):  # a theme's own header may ask for JSON
            step = json_in(self.text.lstrip("# "))
            given = ", ".join(f"{name}={value!r}" for name, value in step.get("arguments", {}).items())
            self.text = f"{ANSWER} = ..." if step["tool"] == ANSWER else f"result = {step['tool']}({given})"
        lines = [line for line in self.text.splitlines() if re.match(r"\s*(\w+\s*[=(]|(el)?if |else)", line)]
        repaired = [re.sub(r"^(\w+\s*=)(.*)", lambda it: it[1] + _AFTERTHOUGHT.sub("", it[2]), one) for one in lines]
        repaired = [_LIKE_A_SIGNATURE.sub(r"\1=", one) for one in repaired]
        for text in (self.text, "\n".join(lines), "\n".join(repaired)):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                return ast.parse(text).body
        raise Halt("Write each line as name = expression.")

    def _follow(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    self._name = name
                    term = self._term(value)
                    if not term.figures and isinstance(term.value, Decimal) and term.value < 5 and not self.verdicts:
                        raise Untraced(f"{name} = {term.value} is given nowhere.")
                    self._names.pop(name, None)
                    self._names[name] = term
                case ast.If(test=test, body=body, orelse=otherwise):
                    self._follow(body if self._truth(test) else otherwise)
                case ast.Expr(value=ast.Call(func=ast.Name(id="print"))) | ast.Import() | ast.Pass():
                    pass
                case ast.Expr(value=ast.Call() as call):
                    self._term(call)
                case ast.Expr(value=ast.Name() | ast.Constant()):
                    pass
                case _:
                    raise Halt("Write each line as name = expression.")

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=value) if isinstance(value, bool | str) or value in (None, ...):
                return Term(value)
            case ast.Constant(value=int() | float() as number):
                return self._literal(exact(number))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return self._literal(-exact(number))
            case ast.Name(id=name):
                return self._named(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _computed("(-{})", [self._number(operand)])
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SIGNS:
                return _computed(f"({{}} {_SIGNS[type(sign)]} {{}})", [self._number(left), self._number(right)])
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
                return Term(self._truth(node))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._term(body if self._truth(test) else otherwise)
            case ast.List(elts=items):
                terms = list(map(self._term, items))
                return Term([term.value for term in terms], "", tuple(it for term in terms for it in term.figures))
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(value=ast.Name(id="math"), attr=name)):
                return self._call(name, node)
            case ast.Attribute(value=whole, attr=key) | ast.Subscript(value=whole, slice=ast.Constant(value=key)):
                return self._cell(key) or self._part(self._term(whole), key)
        raise Halt(f"'{ast.unparse(node)}' is not allowed. Use numbers, names, arithmetic, comparisons and tools.")

    def _literal(self, number: Decimal) -> Term:
        for form, stated in _FORMS.items():
            figure = self.facts.traced(stated(number), self._name)
            # In the last line, 1 and 100 are those of a percentage, whatever else happens to equal them.
            is_meant = figure and not (number in (0, 1, 100) and self._name == ANSWER and figure.passage)
            if figure and is_meant and ("100)" not in form or "%" in figure.sentence or figure.result):
                return Term(number, form, (figure,))
            if number in CONSTANTS or not number:
                return Term(number, f"{number:f}")
        raise Untraced(f"{number:f} is given nowhere. Copy each figure, and let the lines do the arithmetic.")

    def _named(self, name: str) -> Term:
        if name in self._names:
            return self._names[name]
        if figure := self.facts.named(name):
            return Term.of(figure)
        if name in self.facts.tools:
            fetched = [each.call for each in self.facts.results.values() if each.call.tool == name]
            given = fetched[0].arguments if len(fetched) == 1 else {}
            return self._result(self.facts.tools[name], {key: Term(value) for key, value in given.items()})
        raise Halt(f"'{name}' has no value. Give it a line of its own first.")

    def _number(self, node: ast.expr) -> Term:
        term = self._term(node)
        if isinstance(term.value, Decimal):
            return term
        if term.lone and term.lone.result and isinstance(term.value, dict | list | str):
            return self._only_figure(term, node.id if isinstance(node, ast.Name) else self._name)
        raise Halt(f"'{ast.unparse(node)}' is not a number.")

    def _only_figure(self, whole: Term, name: str) -> Term:
        """Finds the one number of a result, or the one that bears the line's name."""
        figure = whole.figures[0]
        numbers = [(path, it) for path, it in values_in(whole.value, figure.path) if isinstance(it, Decimal)]
        named = [(path, it) for path, it in numbers if path[-1] == "value" or _words(str(path[-1])) & _words(name)]
        if len(found := numbers if len(numbers) == 1 else named) != 1:
            raise Unseen
        return Term.of(replace(figure, path=found[0][0], value=found[0][1]))

    def _cell(self, column: Any) -> Term | None:
        """A column's name says which figure is meant, whatever the model takes it to be a part of."""
        figure = self.facts.named(str(column))
        return Term.of(figure) if figure and figure.result and figure.result.call.tool == TABLE else None

    def _part(self, whole: Term, key: Any) -> Term:
        if whole.lone and isinstance(whole.value, dict | list):
            with suppress(LookupError, TypeError):
                return Term.of(replace(whole.lone, value=exact(whole.value[key]), path=(*whole.lone.path, key)))
            return self._only_figure(whole, str(key))
        if whole.lone and whole.lone.result:  # the model could not know that the result is a single value
            return whole
        raise Halt(f"There is no '{key}' there.")

    def _truth(self, node: ast.expr) -> bool:
        match node:
            case ast.BoolOp(op=word, values=parts):
                return (all if isinstance(word, ast.And) else any)([self._truth(part) for part in parts])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._truth(operand)
            case ast.Compare(left=first, ops=signs, comparators=others) if {*map(type, signs)} <= _COMPARISONS.keys():
                sides = [first, *others]
                return all(self._compared(*parts) for parts in zip(sides, signs, others, strict=False))
        term = self._term(node) if not isinstance(node, ast.Compare) else Term(None)
        if not isinstance(term.value, bool):
            raise Halt(f"'{ast.unparse(node)}' is neither true nor false.")
        self.verdicts += [term] if term.figures else []
        return term.value

    def _compared(self, left: ast.expr, kind: ast.cmpop, right: ast.expr) -> bool:
        sign, holds = _COMPARISONS[type(kind)]
        sides = [self._term(left), self._term(right)]
        if sign in "=≠" and all(isinstance(side.value, str | bool) for side in sides):
            truth = holds(*(fold(str(side.value)) for side in sides))
            sides = [side if side.figures else replace(side, form=_blankless(side.value)) for side in sides]
        else:
            sides = [self._number(left), self._number(right)]
            truth = holds(sides[0].value, sides[1].value)
            if _readings_in(sides[0]) & _readings_in(sides[1]):
                raise Halt("A reading is compared with itself. Compare it with what is needed or allowed.")
        form = f"{bare(sides[0].form)} {sign if truth else _OPPOSITES[sign]} {bare(sides[1].form)}"
        self.verdicts.append(Term(truth, form, sides[0].figures + sides[1].figures))
        return truth

    def _call(self, name: str, node: ast.Call) -> Term:
        if tool := self.facts.tools.get(name) or _like(name, self.facts.tools.values()):
            names = list(tool.parameters.get("properties", {}))
            if len(node.args) > len(names):
                raise Halt(f"Call it as {tool.signature()}.")
            given = dict(zip(names, node.args, strict=False)) | {str(it.arg): it.value for it in node.keywords}
            return self._result(tool, {key: self._argument(value) for key, value in given.items()})
        if figure := self.facts.named(name):  # a column, called on its row's name
            return Term.of(figure)
        name = {"int": "floor"}.get(name, name)
        if name == "float" and len(node.args) == 1:
            return self._number(node.args[0])
        if name not in FUNCTIONS or node.keywords:
            raise Halt(f"There is no tool '{name}'. {did_you_mean(name, self.facts.tools)}")
        items = [item for given in node.args for item in (given.elts if isinstance(given, ast.List) else [given])]
        if name == "round" and len(items) == 2 and isinstance(places := items[1], ast.Constant):
            return _computed(f"round({{}}; {_blankless(places.value)})", [self._number(items[0])])
        terms = [replace(term, form=bare(term.form)) for term in map(self._number, items)]
        return _computed(f"{name}({'; '.join(['{}'] * len(terms))})", terms)

    def _argument(self, node: ast.expr) -> Term:
        term = self._term(node)
        return self._number(node) if isinstance(term.value, dict) else term

    def _result(self, tool: Tool, given: dict[str, Term]) -> Term:
        arguments = json.loads(json.dumps({name: term.value for name, term in given.items()}, default=_plain))
        call = RequestedCall(tool=tool.name, arguments=checked_arguments(tool, arguments))
        if error := self.facts.errors.get(key_of(call)):
            raise Halt(error)
        if (known := self.facts.results.get(key_of(call))) is None:
            raise Waits(call)
        self.used.append(result := replace(known, given=given))
        if "passages" in result.data:
            raise Unseen
        content = result.content
        if len(content) == 1 and not isinstance(value := next(iter(content.values())), dict | list):
            return Term.of(Figure(exact(value), result, (*content,)))
        return Term.of(Figure(content, result))


def _readings_in(term: Term) -> set[object]:
    return {(key_of(it.result.call), it.path) for it in term.figures if it.result and not it.is_ambiguous}


def bare(form: str) -> str:
    """Drops the brackets around a whole calculation."""
    depths = [form[:at].count("(") - form[:at].count(")") for at in range(1, len(form))]
    return form[1:-1] if form.startswith("(") and all(depths) else form


def expression_of(term: Term, shown: Callable[[Figure], str] = lambda figure: f"{figure.value:f}") -> str:
    return bare(term.form).format(*(f"({it})" if it.startswith("-") else it for it in map(shown, term.figures)))


def _computed(form: str, parts: Sequence[Term]) -> Term:
    term = Term(None, form.format(*(part.form for part in parts)), tuple(it for part in parts for it in part.figures))
    return replace(term, value=evaluate(expression_of(term)))


def _like(name: str, tools: Any) -> Tool | None:
    """A name of the lines has no hyphen."""
    return next((tool for tool in tools if tool.name.replace("-", "_") == name), None)


def _words(name: str) -> set[str]:
    return stems(name.replace("_", " "))


def _blankless(value: object) -> str:
    return re.sub("[{}]", "", str(value))


def _plain(value: Any) -> Any:
    return json_number(value) if isinstance(value, Decimal) else None
