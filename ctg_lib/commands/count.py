"""`ctg count`: count the words or characters of files."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ctg_lib.commands.arguments import add_counter_argument, add_input_arguments
from ctg_lib.io.inputs import each_text, is_folder, list_files, read_text
from ctg_lib.text.counting import count, count_characters


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a text or Word file, a folder, or -")
    parser.add_argument("--chars", action="store_true", help="count characters, spaces included")
    add_counter_argument(parser)
    add_input_arguments(parser, "none, so a file is one text")


def _named_texts(source: str, args: Namespace) -> Iterator[tuple[str, str]]:
    """Yield each file as one text, or with --column each of that column's cells."""
    markdown = not args.chars and args.counter in (None, "writer")  # the others would count the marks
    for file in list_files(source) if is_folder(source) else [source]:
        if args.column:
            for number, row in enumerate(each_text(file, args.column, args.encoding), start=1):
                yield f"{file}:{row.get('id') or number}", row["text"]
        else:
            yield str(file), read_text(file, args.encoding, markdown)


def run(args: Namespace) -> int:
    """Print one file's count alone, or, as wc does, a line for each text and then the total."""
    counts = [
        (count_characters(text.strip()) if args.chars else count(text, args.counter or "writer"), name)
        for source in args.files
        for name, text in _named_texts(source, args)
    ]
    total = sum(size for size, _ in counts)
    if len(args.files) == 1 and not (args.column or is_folder(args.files[0])):
        print(total)
    else:
        for size, name in [*counts, (total, "total")]:
            print(f"{size:>{len(str(total))}} {name}")
    return 0
