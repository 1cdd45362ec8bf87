"""Workload files as people save them."""

import json
from pathlib import Path

from command import MEMORY_CAP, CommandTest

CLEAN = "pool#1 é | max_pool type=u8 shape=1x4x1 kernel=2 stride=2\nsum type=f32 shape=3\n"
ROWS = [
    ("pool#1 é", "max_pool type=u8 shape=1x4x1 kernel=2 stride=2"),
    ("sum type=f32 shape=3", "sum type=f32 shape=3"),
]


class Workloads(CommandTest):
    def bench(self, *words, **options):
        done = self.clpool(
            "bench", "--device", "reference", "--json", "--repeat-ms", "1", *words, **options
        )
        return [(row["name"], row["problem"]) for row in map(json.loads, done.stdout.splitlines())]

    def bench_file(self, contents, **options):
        Path("list.txt").write_bytes(contents)
        return self.bench("-f", "list.txt", **options)

    def test_every_form_reads_like_the_clean_one(self):
        for text in [
            CLEAN,
            CLEAN.rstrip(),
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            CLEAN.replace("\n", " \t\n\n \n"),
            CLEAN.replace(" ", "\t"),
            CLEAN.replace(" | ", "|"),
            CLEAN.replace("\n", "  # a | b\n"),
            CLEAN.replace("\n", "#note\n\t# x=1\n"),
            CLEAN.replace("\nsum", "\n\ufeffsum"),
            "\ufeff" + CLEAN,
            "\ufeff# name | problem\r\n" + CLEAN,
        ]:
            with self.subTest(text):
                self.assertEqual(self.bench_file(text.encode()), ROWS)

    def test_a_comment_may_be_in_any_encoding(self):
        self.assertEqual(self.bench_file("# café\n".encode("latin-1") + CLEAN.encode()), ROWS)

    def test_standard_input_and_arguments(self):
        self.assertEqual(self.bench("-f", "-", input=CLEAN.encode()), ROWS)
        self.assertEqual(self.bench(*CLEAN.splitlines()), ROWS)

    def test_errors_name_the_file_and_line_and_nothing_runs(self):
        for contents, cause in [
            (f"# list\r\n\r\n{CLEAN}x | sum size=3".encode(), "list.txt:5: unknown key 'size'"),
            (b"name |\n", "list.txt:1: the problem is empty"),
            (CLEAN.encode("utf-16"), "list.txt:1: a zero byte, as in UTF-16"),
            (CLEAN.encode("latin-1"), "list.txt:1: not UTF-8"),
            (b"\n" + b"x" * 70000, "list.txt:2: the line is longer"),
            (b"# nothing\n", "list.txt holds no problem"),
        ]:
            self.assertEqual(self.bench_file(contents, status=2, says=cause), [])

    def test_what_is_not_a_text_file(self):
        self.bench("-f", "missing.txt", status=2, says="missing.txt: No such file")
        self.bench("-f", ".", status=2, says="Is a directory")
        self.bench("-f", "/dev/zero", status=2, says="zero byte", limits=MEMORY_CAP)
