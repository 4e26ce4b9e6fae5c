#!/usr/bin/env python3
"""Prints the licences of all that an installation holds of other people's work:  notices.py ENVIRONMENT lib/millrace

They come from the conda packages that it was built with, so the list cannot fall behind.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

# Linked statically or included as headers, so that no file shows them.
IN_RUNTIME = {"cli11", "fast_float", "fmt", "libmd", "pcre2-static", "tzdata", "xxhash", "zlib", "zstd-static"}
IN_COMPILER = {"antlr-cpp-runtime", "llvmdev", "sysroot_linux-64"}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    libraries: frozenset[str]
    texts: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version} ({self.licence})"


def packages_of(environment: Path) -> list[Package]:
    records = [json.loads(path.read_text()) for path in sorted(environment.glob("conda-meta/*.json"))]
    return [
        Package(
            name=record["name"],
            version=record["version"],
            licence=record.get("license", "see its source"),
            libraries=frozenset(Path(file).name for file in record["files"] if Path(file).parent.name == "lib"),
            texts=Path(record.get("extracted_package_dir", ""), "info/licenses"),
        )
        for record in records
    ]


def main() -> None:
    environment, private = map(Path, sys.argv[1:])
    packages = packages_of(environment)

    def holding(names: set[str], unseen: set[str]) -> list[Package]:
        return [package for package in packages if package.libraries & names or package.name in unseen]

    def listed(name: str) -> set[str]:
        return set((private / "bundle" / name).read_text().split())

    groups = {
        "Every built job carries": holding(listed("libraries.txt"), IN_RUNTIME),
        "One that may use Parquet also carries": holding(listed("parquet.txt"), set()),
        "One that may use MongoDB also carries": holding(listed("mongodb.txt"), set()),
    }
    carried = {package for group in groups.values() for package in group}
    beside = holding({path.name for path in private.iterdir()}, IN_COMPILER)
    groups["Only the compiler has"] = [package for package in beside if package not in carried]

    print("Other people's work in Millrace. Pass this file on with any job that you build and give to others.")
    print("Each package is conda-forge's build, whose recipe names its source.")
    for title, group in groups.items():
        print(f"\n{title}:", *group, sep="\n  ")
    for package in sorted(carried.union(beside), key=str):
        for path in sorted(package.texts.rglob("*")):
            if path.is_file():
                print(f"\n{'=' * 80}\n{package}: {path.name}\n{'=' * 80}\n{path.read_text(errors='replace')}")


if __name__ == "__main__":
    main()
