from pathlib import Path

from hardwon_testkit.readmes import check_example


def test_the_example_prints_what_the_readme_shows():
    check_example(Path(__file__).parents[1] / "README.md")
