import pytest

from hardwon_cli.live.recall import listing, retrieval
from hardwon_graph.store import Graph


class Memory:
    """A project's files, and the index of what was done to them."""

    def __init__(self, folder, graph):
        self.folder, self.graph, self.db, self.learned = folder, graph, graph.db, 0

    def create(self, *names):
        for name in names:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).touch()

    def list_files(self):
        listing.refresh_files(self.graph, str(self.folder), patient=True)

    def learn(self, prompt, *files):
        self.create(*files)
        self.learned += 1
        retrieval.remember(self.db, self.learned, prompt, files)
        return self.learned

    def ask(self, prompt):
        return retrieval.recall(self.db, prompt, str(self.folder))


@pytest.fixture
def memory(project):
    with Graph(":memory:") as graph:
        yield Memory(project, graph)
