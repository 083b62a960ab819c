"""Reports from random specs and data: each direction, count and significance word must be true of results.json."""

import re
from itertools import combinations

import numpy as np
import pytest

from analyses.correlation_oracle import main
from covary.report.tidy import as_text

NAME = r"\b[Vv]([a-z])\b"
SIGNS = dict.fromkeys(("positive", "positively", "higher", "rose", "above", "+", "stronger"), 1)
SIGNS |= dict.fromkeys(("negative", "negatively", "lower", "fell", "below", "−", "weaker"), -1)
COUNTS = {
    word: n for n, word in enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])
}
NOUNS = {"vs": {"levels": ["f", "m"], "groups": {"f": "women", "m": "men"}}}


class Claims:
    """Finds the claims of one form in a report's Results, and remembers which wordings were met."""

    def __init__(self):
        self.met, self.prose = set(), ""

    def read(self, built):
        results = built.unpainted.partition('<section id="results">')[2].partition('<section id="references"')[0]
        paragraphs = re.findall(r"<p>(.*?)</p>", results)
        self.prose = as_text(" ".join(paragraphs))
        assert not re.search(r"\b(nan|None(?! of)|inf)\b|\(\)|, ?[,.](?!\d)|\b(\w+) \2\b", self.prose), self.prose

    def __call__(self, form, pattern):
        for match in re.finditer(pattern, self.prose):
            self.met |= {(form, SIGNS[word]) for word in match.groups() if word in SIGNS} | {(form, 0)}
            yield match.groups()

    def assert_met(self, both_ways, at_all=""):
        wanted = {(form, sign) for form in both_ways.split() for sign in (1, -1)} | {(f, 0) for f in at_all.split()}
        assert wanted - self.met == set()


def random_case(seed):
    random = np.random.default_rng(seed)
    return random, int(random.choice([25, 60, 300])), {"length": ("brief", "standard", "full")[seed % 3]}


def verdict(found):
    """1, −1, or 0 when it is not significant."""
    p = next(found[key] for key in ("p_adjusted", "p_exact", "p") if found.get(key) is not None)
    return np.sign(next((found[key] for key in ("r", "t") if key in found), 1)) * (p < 0.05)


def number(word):
    return COUNTS[word] if word in COUNTS else int(word)


def pairs_told(claims):
    told = []
    for pivot, rest in claims("", rf"{NAME} correlated (.*?)\.(?: |$)"):
        for word, partners in re.findall(r"(positively|negatively) with (.*?)(?=negatively|$)", rest):
            told += [(pivot, partner, SIGNS[word]) for partner in re.findall(NAME, partners)]
            claims.met.add(("run", SIGNS[word]))
    for (rest,) in claims("", r"[Mm]en tended to be (.*?)\.(?: |$)"):
        for word, partners in re.findall(r"(higher|lower) (.*?)(?=lower|$)", rest):
            told += [("s", partner, SIGNS[word]) for partner in re.findall(NAME, partners)]
            claims.met.add(("groups", SIGNS[word]))
    single = rf"correlation between {NAME} and {NAME} was (positive|negative|not significant)"
    told += [(a, b, SIGNS.get(word, 0)) for a, b, word in claims("single", single)]
    contrast = rf"{NAME} tended to be (higher|lower) among men than among women"
    told += [(a, "s", SIGNS[word]) for a, word in claims("contrast", contrast)]
    for (rest,) in claims("nulls", r"correlation was not significant (between .*?)\.(?: |$)"):
        told += [(a, b, 0) for a, b in re.findall(rf"between {NAME} and {NAME}", rest)]
    return told


def test_a_matrix_says_what_its_results_hold(build):
    claims = Claims()
    for seed in range(45):
        random, n, report = random_case(seed)
        names = [f"v{letter}" for letter in "abcdefghi"[: random.choice([2, 3, 3, 4, 6, 9])]]
        common = random.normal(size=n) * random.choice([0, 1, 2])
        data = {name: random.choice([-1, 0, 1, 1]) * common + random.normal(size=n) for name in [*names, "vz"]}
        if seed in (1, 4):  # all alike, which chance seldom gives
            names, own = ["va", "vb", "vc"], random.normal(size=(3, n))
            data |= dict(zip(names, own + (3 if seed == 1 else -0.33) * own.sum(axis=0), strict=True))
        if seed in (0, 5):  # two groups and one measure
            names, common = ["va"], 3 * data["va"]
        data["vs"] = np.where((-1) ** seed * common + random.normal(size=n) > 0, "m", "f").tolist()
        names += ["vs"] * (seed % 5 < 2 and seed != 1)
        spec = {"type": "correlation", "variables": names, "adjust": str(random.choice(["none", "holm", "fdr"]))}
        spec |= [{}, {"method": "spearman"}, {"control": ["vz"]}, {"method": "kendall"}][seed % 4]
        if len(names) > 2 and "method" not in spec:
            spec["compare"] = {"c": [names[:2], [names[0], names[2]]]}
        built = build(data, {"main": spec}, {"variables": NOUNS}, **report)
        claims.read(built)
        pairs = {(a[1], b[1]): verdict(pair) for a, row in main(built)["pairs"].items() for b, pair in row.items()}
        verdicts, told = [pairs[a[1], b[1]] for a, b in combinations(names, 2)], pairs_told(claims)
        assert [pairs[a, b] for a, b, _ in told] == [sign for *_, sign in told], claims.prose
        assert len({frozenset(claim[:2]) for claim in told}) == len(told), claims.prose

        summed = 0
        for (word,) in claims("all", r"were all (positive|negative)"):
            summed = verdicts.count(SIGNS[word])
        for (count,) in claims("none", r"(?:[Nn]one of the|The remaining) (\w+)"):
            assert (summed := number(count)) == verdicts.count(0)
        assert len(verdicts) > 6 or len(told) + summed == len(verdicts), claims.prose
        for total, count in claims("count", r"[Oo]f the (\w+) (?:partial )?correlations, (\w+) w"):
            assert (number(total), number(count)) == (len(verdicts), np.count_nonzero(verdicts))
        for (word,) in claims("sign", r"significant; these were (positive|negative)"):
            assert -SIGNS[word] not in verdicts
        for (rest,) in claims("isolated", r"correlation involved (.*?)\."):
            assert not any(sign for (a, _), sign in pairs.items() if a in re.findall(NAME, rest))
        for a, b in claims("reversed", rf"reversed the sign of the correlation between {NAME} and {NAME}"):
            assert pairs[a, b] * main(built)["pairs"][f"v{a}"][f"v{b}"]["zero_order"] < 0
        for (word,) in claims("compared", r"(stronger|weaker|differed|significantly) (?:than|from) that with"):
            test = main(built)["comparisons"]["c"]
            assert (word != "significantly") == bool(verdict(test))
            assert word != "differed" or test["first"] * test["second"] < 0
            assert word not in SIGNS or SIGNS[word] == verdict(test) * np.sign(test["first"])
    claims.assert_met("run groups single contrast all", "compared nulls none count isolated")


def test_a_relationship_says_what_its_results_hold(build):
    claims = Claims()
    for seed in range(46):
        random, n, report = random_case(seed // 2)  # each case, and its mirror image
        group, (z, x, y) = random.integers(3, size=n), random.normal(size=(3, n))
        slope, through_z, through_group, bend = random.choice([-1, 0, 1], 4) * [0.7, 3, 3, 0.6 * (seed % 8 < 2)]
        x += z + (shift := random.choice([0, 0, 3])) * group
        y += slope * x + through_z * z + through_group * shift * group + bend * (x - x.mean()) ** 2
        y *= (-1) ** (seed % 2)
        spec = {"type": "relationship", "x": "vx", "y": "vy", "control": ["vz"], "by": "vg"}
        built = build({"vx": x, "vy": y, "vz": z, "vg": group}, {"main": spec}, **report)
        claims.read(built)
        found, word = main(built), "(positive|negative|not significant)"
        signs = {
            "overall": (rf"between vx and vy was {word}", verdict(found)),
            "slope": (r"Predicted vy (rose|fell) by \d", verdict(found)),
            "equation": (r"predicted v[xy] = \S+ ([+−]) \d", np.sign(found["r"])),
            "standard": (r"standard deviations (above|below) the mean on the other", verdict(found)),
            "within": (rf"within-group correlation was {word}", verdict(found["within"])),
            "paradox": (r"to have a (higher|lower) mean for vy", verdict(found) * found["simpson"]),
            "partial": (rf"vz held constant, the correlation (?:became|was) {word}", verdict(found["partial"])),
            "change": (r"correlation was (weaker|stronger)", np.sign(abs(found["partial"]["r"]) - abs(found["r"]))),
            "turn": (r"and then (rose|fell)", np.sign(np.polyfit(x, y, 2)[0])),
        }
        for form, (pattern, sign) in signs.items():
            assert all(SIGNS.get(said, 0) == sign for (said,) in claims(form, pattern)), (form, claims.prose)
        assert ("correlations differed" in claims.prose) == bool(verdict(found["homogeneity"]))
        assert ("Simpson’s" in claims.prose) == found["simpson"]
    claims.assert_met(" ".join(signs))


def test_a_table_of_groups_says_what_its_results_hold(build):
    claims = Claims()
    for seed in range(24):
        random, n, report = random_case(seed)
        levels = ["women", "men", "children"][: 2 + seed % 2]
        group = np.arange(n) % len(levels)
        data = {name: random.choice([-1, 0, 1]) * group + random.normal(size=n) for name in ("va", "vb", "vc")}
        data |= {"vc": np.where(data["vc"] > data["vc"].mean(), "smokers", "others"), "vg": np.array(levels)[group]}
        spec = {"type": "descriptives", "variables": ["va", "vb", "vc"], "by": "vg", "tests": True}
        built = build(data, {"main": spec}, {"variables": {"vg": {"levels": levels}}}, **report)
        claims.read(built)
        tests, groups = main(built)["tests"], main(built)["groups"]
        if named := list(claims("named", r"The groups differed significantly in (.*?) \(Table")):
            assert set(re.findall(NAME, named[0][0])) == {name[1] for name, test in tests.items() if verdict(test)}
            continue
        told = {
            a: SIGNS[word]
            for a, word in claims("means", rf"{NAME} was (higher|lower) on average among men than among women")
        }
        told |= {a: 1 for (a,) in claims("differed", rf"{NAME} differed by")}
        for (rest,) in claims("nulls", r"no significant difference by vg (.*?)\.(?: |$)"):
            told |= dict.fromkeys(re.findall(NAME, rest), 0)
        assert told == {name[1]: verdict(test) for name, test in tests.items()}, claims.prose
        for a, rest in claims("pairs", rf"{NAME} differed by vg, F[^A-Z]*(?:Table[^A-Z]*)?The mean was (.*?\))\."):
            rest = re.sub(r" \(.*?\)", "", rest)
            found = re.findall(r"higher among (\w+) than among (\w+(?: and among \w+)?)", rest)
            said = {(high, low) for high, lows in found for low in lows.split(" and among ")}
            pairwise = tests[f"v{a}"]["pairwise"].items()
            assert said == {tuple(key.split(" - ")[:: int(verdict(pair))]) for key, pair in pairwise if verdict(pair)}
        for most, high, least, low in claims("shares", r"Smokers made up (\d+)% of (\w+) but (\d+)% of (\w+)"):
            shares = [100 * groups[g]["variables"]["vc"]["counts"]["smokers"] / groups[g]["n"] for g in (high, low)]
            assert [int(most), int(least)] == pytest.approx(shares, abs=0.51) and shares[0] > shares[1]
    claims.assert_met("means", "differed named nulls pairs shares")


@pytest.mark.parametrize(("sign", "word"), [(1, "positively"), (-1, "negatively")])
def test_skew_and_a_retold_correlation_have_their_direction(build, sign, word):
    x, z = np.random.default_rng(0).normal(size=(2, 200))
    analyses = {"all": {"type": "correlation", "variables": list("xyz")}}
    analyses["one"] = {"type": "relationship", "x": "x", "y": "y"}
    text = build({"x": x, "y": sign * np.exp(1.5 * x), "z": z}, analyses).text
    assert f"Y was {word} skewed" in text and f"X and y were {word} correlated" in text
