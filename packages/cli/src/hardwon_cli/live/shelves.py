"""The folders of lessons that apply where an agent works."""

import os

from hardwon_cli.home import home_folder
from hardwon_cli.projects import Checkout


class Shelves:
    def __init__(self, checkout: Checkout, folder: str) -> None:
        self._roots = [*dict.fromkeys(checkout)]
        if folder and not os.path.exists(os.path.join(checkout.tree, ".git")):
            self._roots.append(os.path.realpath(folder))  # outside Git, where the user saved it
        self.home = os.path.join(home_folder(), "lessons")
        own = dict.fromkeys(os.path.join(root, ".hardwon", "lessons") for root in self._roots)
        self.own = [shelf for shelf in own if shelf != self.home]

    @property
    def cache(self) -> str:
        from hardwon_reflect.hints import CACHE

        return os.path.join(home_folder(), CACHE)

    def covers(self, project: str) -> bool:
        """Whether a lesson of the home folder that is about `project`, or about all, applies."""
        return not project or os.path.realpath(os.path.expanduser(project)) in self._roots
