import subprocess
import sys

import hardwon_graph


def test_each_name_is_there_and_no_other():
    for name in hardwon_graph.__all__:
        assert getattr(hardwon_graph, name).__name__ == name
        assert name in dir(hardwon_graph)
    assert not hasattr(hardwon_graph, "missing")


def test_importing_the_package_loads_none_of_its_modules():
    code = "import sys, hardwon_graph; print(*(m for m in sys.modules if 'hardwon' in m))"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    assert loaded.split() == ["hardwon_graph"]
