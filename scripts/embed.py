"""Write files into a C source as a table of named strings: embed.py OUTPUT TABLE ROOT FILE..."""

import sys
from pathlib import Path


def main(output: str, table: str, root: str, *files: str) -> None:
    lines = ['#include "base/embedded.h"']
    rows = []
    for number, file in enumerate(files):
        name = Path(file).resolve().relative_to(Path(root).resolve()).as_posix()
        data = Path(file).read_bytes() + b"\0"
        lines.append(f"static const unsigned char file{number}[] = {{{','.join(map(str, data))}}};")
        rows.append(f'{{"{name}", (const char *)file{number}}},')
    lines += [f"const clp_embedded {table}[] = {{", *sorted(rows), "{0}};"]
    lines += [f"const size_t {table}_count = {len(rows)};", ""]
    Path(output).write_text("\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
