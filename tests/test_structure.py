"""Rules for the source as a whole."""

import ast
from collections import defaultdict
from pathlib import Path

import mai_core


def repeated_class_names(folder):
    """Return each class name that is defined more than once under a folder, with its files."""
    files_of = defaultdict(list)
    for path in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                files_of[node.name].append(path.relative_to(folder).as_posix())
    return {name: files for name, files in files_of.items() if len(files) > 1}


def test_no_class_name_is_defined_twice():
    assert repeated_class_names(Path(mai_core.__file__).parent) == {}


def test_a_repeated_name_is_found_in_another_folder(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "a.py").write_text("class Step: ...\nclass Alone: ...\n")
    (tmp_path / "inner" / "b.py").write_text("class Step: ...\n")
    assert repeated_class_names(tmp_path) == {"Step": ["a.py", "inner/b.py"]}
