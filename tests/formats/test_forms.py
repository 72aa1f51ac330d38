"""One random log, written in many ordinary forms at once, gives its true traces or a question."""

import csv
import io
import random
from datetime import datetime, timedelta, timezone

import pandas as pd

from tests.formats.advice import questions_until

STEPS = ["Order", "Check stock", "Pay, late", 'Cut 5" pipe', "Ship", "Café", "Start", "Total"]
CASE_NAMES = ["case", "Case ID", "case:concept:name", "CASE_ID", "trace", "Session Id"]
STEP_NAMES = ["activity", "Activity", "concept:name", "EVENT", "Task name", "action"]
STAMP_NAMES = ["timestamp", "Time", "created_at", "Event Time", "Zeitpunkt", "when", "logged", "ts"]
DATE_NAMES = ["Date", "Event Date", "LogDate", "day", "Datum"]
CLOCK_NAMES = ["Time", "Time (UTC)", "Time of day", "Hour", "Event Time", "Uhr"]
DATES = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%Y", "%Y/%m/%d", "%Y%m%d"]
CLOCKS = ["%H:%M:%S", "%H:%M", "%I:%M %p", "%H:%M:%S.%f"]
STAGES = [("start", "complete"), ("start", "end"), ("START", "COMPLETE"), ("started", "finished")]
FOOTERS = [["Total", "{}"], ["{} rows"], ["Grand total", "{}"], ["Exported on 2024-05-01"]]
EPOCH = datetime(1970, 1, 1)


def random_log(rng, has_ties):
    """Return (case, step, time) in the true order of each case. Times are whole minutes."""
    name = rng.choice(["{}", "C-{:03}", "order {}", "10{:04}"]).format
    steps, events = rng.sample(STEPS, rng.randint(3, len(STEPS))), []
    gaps = rng.choice([[2, 5, 9], [3, 40, 300], [30, 700, 4000]]) + [0] * has_ties
    first = datetime(2023, 1, 1) + timedelta(days=rng.randrange(700))
    for case in range(1, rng.choice([2, 4, 12, 25])):
        time = first + timedelta(minutes=rng.randrange(rng.choice([600, 90_000])))
        for step in range(rng.randint(2, 7)):
            gap = rng.choice(gaps) if events[1:] or not step else 1  # some step shows the direction
            time += timedelta(minutes=gap)
            events.append((name(case), rng.choice(steps), time))
    return events


def time_columns(rng):
    """Return how to write a time, by column."""
    date, clock, name = rng.choice(DATES), rng.choice(CLOCKS), rng.choice(STAMP_NAMES)
    zone = timezone(timedelta(hours=rng.randint(-8, 9)))
    unit = rng.choice([1, 1000, 10**6])
    stamp = rng.choice(
        [
            lambda time: time.strftime(f"{date} {clock}"),
            lambda time: time.isoformat(),
            lambda time: time.replace(tzinfo=zone).isoformat(" ", "milliseconds"),
            lambda time: int((time - EPOCH).total_seconds()) * unit,
        ]
    )
    day = {rng.choice(DATE_NAMES): lambda time: time.strftime(date)}
    hour = {rng.choice(CLOCK_NAMES): lambda time: time.strftime(clock)}
    span = {"Start Time": stamp, "End Time": lambda time: stamp(time + timedelta(minutes=1))}
    return rng.choice([{name: stamp}, {name: stamp}, day | hour, day | {name: stamp}, span])


def frame_of(events, order, rng):
    columns = time_columns(rng)
    stage_name = rng.choice(["lifecycle:transition", "Lifecycle", "Transition", "phase"])
    stages = rng.choice([[None]] * 4 + STAGES)
    others = {
        "Resource": lambda case: rng.choice(["Ana", "Bo", ""]),
        "Cost": lambda case: round(rng.uniform(1, 900), 2),
        "Duration": lambda case: rng.randrange(500),
        "Due Date": lambda case: f"2025-03-{10 + len(case)}",
        "Urgent": lambda case: rng.choice(["yes", "no"]),
        "Zip": lambda case: 10_000 + 613 * len(case) + ord(case[-1]),
        "Status": lambda case: "Completed" if case[-1] < "7" else "Running",
    }
    others = dict(rng.sample(list(others.items()), rng.randint(0, 3)))
    names = rng.choice(CASE_NAMES), rng.choice(STEP_NAMES)
    if order in ("by time", "newest first"):
        events = sorted(events, key=lambda event: event[2])
    rows = [
        dict(zip(names, (case, step), strict=True))
        | {name: write(time) for name, write in columns.items()}
        | {name: write(case) for name, write in others.items()}
        | ({stage_name: stage} if stage else {})
        for case, step, time in events
        for stage in stages
    ]
    rows = rng.sample(rows, len(rows)) if order == "shuffled" else rows
    frame = pd.DataFrame(rows[::-1] if order in ("newest first", "reversed") else rows)
    return frame[rng.sample(list(frame), frame.shape[1])] if rng.random() < 0.3 else frame, names


def saved(frame, names, rng, file):
    if rng.random() < 0.1:
        return file("log.parquet", frame.to_parquet())
    if rng.random() < 0.1:
        return file("log.jsonl", frame.to_json(orient="records", lines=True).encode())
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=rng.choice(",,;\t|"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows(rng.choice([[], [], [["Orders, by step"], []], [["Report", "2024-05-01"]]]))
    writer.writerow(frame.columns)
    writer.writerows([["-" * len(name) for name in frame]] * (rng.random() < 0.1))
    writer.writerows(frame.to_numpy().tolist())
    if rng.random() < 0.25 and tuple(frame.columns[:2]) == names:
        writer.writerow(cell.format(len(frame)) for cell in rng.choice(FOOTERS))
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))
    return file(rng.choice(["log.csv", "log.txt"]), content)


def questions(seed, file):
    rng = random.Random(seed)
    order = rng.choice(["by case", "by time", "shuffled", "newest first", "reversed"])
    events = random_log(rng, has_ties=order != "shuffled")  # shuffling loses the order of ties
    expected = {}
    for case, step, _ in events:
        expected[case] = (*expected.get(case, ()), step)
    frame, names = frame_of(events, order, rng)
    return questions_until(
        expected, frame if rng.random() < 0.3 else saved(frame, names, rng, file)
    )


def test_every_form_gives_the_true_traces_and_nine_in_ten_need_no_question(file):
    asked = [questions(seed, file) for seed in range(300)]
    assert sum(map(bool, asked)) <= len(asked) / 10
