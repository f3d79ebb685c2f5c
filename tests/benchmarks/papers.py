"""Each paper's experiment, repeated on simulated fixed light with wear and on real photographs."""

from collections import defaultdict
from itertools import cycle

import numpy as np

from notegate.recognition.picture import view_of_picture
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.view import View
from notegate.simulator.photographs import Photographs
from notegate.simulator.sheet import sheet_of_picture
from notegate.simulator.wear import creased, torn, worn
from notegate_calibration.enrolment.build import Example, enrol
from notegate_calibration.papers.published import AS_PUBLISHED, PublishedSlcrec
from tests.benchmarks import sets
from tests.benchmarks.staging import Stage
from tests.benchmarks.table import print_table

HEADER = ["Data", "Notes", "Method", "Right", "Wrong value", "Strangers accepted"]
TRAINING, TESTING = 30, 40
FOUR_VALUES = {"lkr": (100, 500, 1000, 5000), "irr": (10_000, 20_000, 100_000, 500_000)}
COUNTRIES, VALUES = 23, 101
MARKOVS_CURRENCIES = "AZN JOD AFN AED USD CNY RUB JPY IQD SAR QAR KWD EUR INR UZS AMD".split()  # noqa: SIM905
"""Those of the paper's 23 that the scans include."""


def photographed(name, part, keep):
    """The value, file name and view of each picture that `keep(path, value)` chooses."""
    return [
        Example(path.name, value, view_of_picture(sets.lying(path)))
        for path, value in sets.labelled(name, part)
        if keep(path, value)
    ]


def scanned(name, pattern):
    """Each value's intact note, made of the scans of its two sides."""
    sides = defaultdict(dict)
    for path, value in sets.labelled(name, "enrol"):
        if pattern in path.name:
            sides[value][path.name.split("-")[0]] = path
    return {value: (own["front"], own["back"]) for value, own in sides.items() if len(own) == 2}


def sheet_of(name, value, sides):
    return sheet_of_picture(sets.lying(sides[0]), sets.sizes(name)[value], sets.lying(sides[1]))


def turned(view):
    return View(np.ascontiguousarray(view.patch[:, ::-1, ::-1]), view.aspect, view.size)


def first_of_each(examples, most):
    counts = defaultdict(int)
    for example in examples:
        counts[example.denomination] += 1
        if counts[example.denomination] <= most:
            yield example


def staged_strangers(stage, sizes):
    """Each has an enrolled size, so that size alone cannot refuse it."""
    return [stage.view(Photographs(sizes).sheet(path)) for path, _ in sets.strangers()[::4]]


def results(data, pack, tests, strangers, *, side_first=False):
    """A line for each way of using the pack. A test is a value, then one view or two."""
    judges = {"as published": AS_PUBLISHED[pack.method](pack)}
    if side_first:
        judges["side first"] = PublishedSlcrec(pack, side_first=True)
    judges["then verified"] = Recogniser(pack)
    for method, judge in judges.items():
        given = [(value, judge.judge(*views).denomination) for value, *views in tests]
        right = sum(value == answer for value, answer in given) / len(given)
        wrong = sum(answer not in (value, None) for value, answer in given) / len(given)
        let_in = sum(judge.judge(view).accepted for view in strangers)
        admitted = f"{let_in} of {len(strangers)}" if strangers else ""
        yield [data, len(tests), method, f"{right:.1%}", f"{wrong:.1%}", admitted]


def slcrec_results(data, training, testing, sizes, strangers, *, side_first=False):
    pack = enrol(training, sizes, "slcrec").pack
    tests = [(one.denomination, view) for one in testing for view in (one.view, turned(one.view))]
    return results(data, pack, tests, strangers, side_first=side_first)


def slcrec(stage, strangers):
    notes = {v: s for v, s in scanned("lkr", "scan").items() if v.value in FOUR_VALUES["lkr"]}
    sizes, fronts, backs = {value: sets.sizes("lkr")[value] for value in notes}, [], []
    for value, sides in notes.items():
        intact = sheet_of("lkr", value, sides)
        for _ in range(TRAINING + TESTING):
            used = worn(intact, stage.rng)
            fronts.append(Example("front", value, stage.view(used)))
            backs.append(Example("back", value, stage.view(used.flipped())))
    staged = staged_strangers(stage, sizes)
    for data, pool in [("face side", [fronts]), ("both sides", [fronts, backs])]:
        training, testing = [], []
        for side in pool:
            for index, example in enumerate(side):
                (training if index % (TRAINING + TESTING) < TRAINING else testing).append(example)
        yield from slcrec_results(
            f"Simulated: `lkr` scans, {data}",
            training,
            testing,
            sizes,
            staged,
            side_first=len(pool) > 1,
        )

    for name, faces, data in [
        ("irr", ("front-a",), "face side"),
        ("irr", ("front-a", "back-a"), "both sides"),
        ("lkr", ("front",), "face side"),
    ]:
        training, testing = (
            [
                example
                for face in faces
                for example in first_of_each(photographed(name, part, showing(name, face)), most)
            ]
            for part, most in [("enrol", TRAINING), ("test", TESTING)]
        )
        yield from slcrec_results(
            f"Real: `{name}` photographs, {data}",
            training,
            testing,
            {},
            strangers,
            side_first=len(faces) > 1,
        )


def showing(name, face):
    return lambda path, value: value.value in FOUR_VALUES[name] and path.name.startswith(face)


def hundred_and_one(notes):
    """One value of each currency in turn: the paper's currencies, then others by name."""
    by_currency = defaultdict(list)
    for value in notes:
        by_currency[value.currency].append(value)
    currencies = sorted(by_currency, key=lambda code: code not in MARKOVS_CURRENCIES)[:COUNTRIES]
    values = [value for code in currencies for value in by_currency[code]]
    return sorted(values, key=lambda value: by_currency[value.currency].index(value))[:VALUES]


def markov(stage, strangers):
    notes = scanned("world", "")
    sheets = {value: sheet_of("world", value, notes[value]) for value in hundred_and_one(notes)}
    sizes = {value: sheet.size for value, sheet in sheets.items()}

    def both_sides(sheet):
        return stage.view(sheet), stage.view(sheet.flipped())

    examples = [Example("scan", v, view) for v, s in sheets.items() for view in both_sides(s)]
    pack = enrol(examples, sizes, "markov").pack
    for data, wear in {
        "intact": lambda sheet, _: sheet,
        "creased and torn": lambda sheet, rng: torn(creased(sheet, rng), rng),
        "worn and soiled": worn,
    }.items():
        tests = [
            (value, *both_sides(wear(sheet, stage.rng).any_way_round(stage.rng)))
            for value, sheet in sheets.items()
        ]
        staged = staged_strangers(stage, sizes) if wear is worn else []
        yield from results(f"Simulated: {len(sheets)} values, {data}", pack, tests, staged)

    second = photographed("world", "test", lambda *_: True)
    values = {example.denomination for example in second}
    pack = enrol(photographed("world", "enrol", lambda _, v: v in values), {}, "markov").pack
    tests = [(example.denomination, example.view) for example in second]
    yield from results(f"Real: {len(values)} values, other scans, one side", pack, tests, strangers)

    for name in ("lkr", "irr"):
        pack = enrol(photographed(name, "enrol", lambda *_: True), {}, "markov").pack
        sides = defaultdict(lambda: defaultdict(list))
        for example in photographed(name, "test", lambda *_: True):
            sides[example.denomination][example.name.split("-")[0]].append(example.view)
        tests = [
            (value, *pair)
            for value, own in sides.items()
            for pair in zip(own["front"], cycle(own["back"]))
        ]
        yield from results(f"Real: `{name}` photographs, both sides", pack, tests, strangers)


def main():
    strangers = [view_of_picture(sets.lying(path)) for path, _ in sets.strangers()]
    for experiment in (slcrec, markov):
        print(f"{experiment.__name__}\n")
        print_table(HEADER, list(experiment(Stage(np.random.default_rng(0)), strangers)))


if __name__ == "__main__":
    main()
