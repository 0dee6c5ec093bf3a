"""Group statistics into reports, such as "b = 0.72, t(397) = 1.71, p = .087", and reports into clauses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from .reading import Kind, Statistic, read_statistics, span

_SENTENCE_END = re.compile(
    r"[.!?](?<!\bvs\.)(?<!\b[aA]dj\.)(?<!\.[a-zA-Z]\.)(?<!\bcf\.)(?<!approx\.)(?=\s)|\n(?= *+(?:\n|[-*+] |[|#]|\d\. ))"
)
_PUNCTUATION = re.compile(r"[\s,;(]*+(?:95 *+% *+CI[ =:]*+[\[(][-+\d\s.,e]*+[\])][\s,;]*+)?(?:(?:robust|HC[0-3]) ++)?")
_LINKING_WORD = re.compile(r"[\s,]*+(?:and|with)\s++(?:an? ++)?")
_TURN = r";|\b(?:but|so|then|while|whereas|which|because|although|though|yet|and (?:an?|the|one|my|our))\b"
_NEW_CLAUSE = re.compile(_TURN, re.IGNORECASE)
_NEW_CLAUSE_AFTER_REPORT = re.compile(rf"{_TURN}|\band\b", re.IGNORECASE)

Report = dict[Kind, Statistic]


@dataclass(frozen=True)
class Clause:
    reports: list[Report]
    words: str  # in lower case and singly spaced, as are the next three
    opening: str  # the words before the first report
    between: str  # the words between reports
    sentence: str

    @property
    def statistics(self) -> list[Statistic]:
        return [statistic for report in self.reports for statistic in report.values()]


def simplified(words: str) -> str:
    return " ".join(words.lower().split())


def read_clauses(plain: str) -> Iterator[Clause]:
    statistics = read_statistics(plain)[::-1]
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(plain)), len(plain)]:
        inside = []
        while statistics and statistics[-1].start < end:
            inside.append(statistics.pop())
        if inside:
            yield from _clauses(plain, start, end, _reports(plain, inside))
        start = end


def _reports(plain: str, statistics: list[Statistic]) -> list[Report]:
    runs = [[statistics[0]]]
    for before, statistic in pairwise(statistics):
        gap = plain[before.end : statistic.start]
        # "..., with p < .05" may be the threshold and not the result.
        linked = _LINKING_WORD.fullmatch(gap) and (statistic.relation == "=" or statistic.kind == before.kind)
        if linked or _PUNCTUATION.fullmatch(gap):
            runs[-1].append(statistic)
        else:
            runs.append([statistic])
    reports: list[Report] = []
    for run in runs:
        # With two of a kind in one run, which goes with which is a guess.
        if len({statistic.kind for statistic in run}) == len(run):
            reports.append({statistic.kind: statistic for statistic in run})
        else:
            reports.extend({statistic.kind: statistic} for statistic in run)
    return reports


def _clauses(plain: str, start: int, end: int, reports: list[Report]) -> Iterator[Clause]:
    sentence = simplified(plain[start:end])
    spans = [span(report.values()) for report in reports]
    for turn in _NEW_CLAUSE.finditer(plain, start, spans[0][0]):
        start = turn.start()
    first = 0
    for index, (_, report_end) in enumerate(spans):
        is_last = index + 1 == len(spans)
        turns = list(_NEW_CLAUSE_AFTER_REPORT.finditer(plain, report_end, end if is_last else spans[index + 1][0]))
        if turns or is_last:
            between = " ".join(plain[left[1] : right[0]] for left, right in pairwise(spans[first : index + 1]))
            words, opening = plain[start : turns[0].start() if turns else end], plain[start : spans[first][0]]
            yield Clause(
                reports[first : index + 1], simplified(words), simplified(opening), simplified(between), sentence
            )
            first, start = index + 1, turns[-1].end() if turns else end
