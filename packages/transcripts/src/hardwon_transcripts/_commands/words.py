"""The words of a shell command: quotes, escapes and expansions."""

import re

_SPECIAL_CHARS = r"""\n;&|<>()'"\\`$#"""
_SPECIAL = re.compile(f"[{_SPECIAL_CHARS}]")
_SPECIAL_IN_QUOTES = r'["\\`]|\$\('
_SIMPLE_WORD = rf"""[^\s{_SPECIAL_CHARS}]+|'[^']*'|"[^"\\`$]*\""""
_SIMPLE_WORDS = rf"(?:(?:{_SIMPLE_WORD})(?: +|\Z))+"
# How a Windows path begins, up to a backslash: `C:`, `..`, `src\app`. It may be an option's value.
_WINDOWS_PATH = r"(?:[-$\w:]+=)?(?:[A-Za-z]:(?:\\|\Z)|\.\.?(?:\\\w|\Z)|[\w.-]+\\\w\w)"
_PATH_START_CHARS = 100
_WORD_ENDS = frozenset(" \t\r\n;&|<>)")


def simple_words(text: str) -> list[str]:
    """The words as typed, if the text is only words that are bare or wholly in plain quotes."""
    if not (special := _SPECIAL.search(text)):
        return text.split()
    if special[0] in "'\"" and re.fullmatch(_SIMPLE_WORDS, text):
        return re.findall(_SIMPLE_WORD, text)
    return []


class Scanner:
    """A position in a script. Running out of text closes whatever is open."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position

    def substitution(self) -> bool:
        """Reads the commands of a substitution, if one starts here. That takes a parser."""
        raise NotImplementedError

    def find(self, needle: str, start: int) -> int:
        found = self.text.find(needle, start)
        return found if found >= 0 else len(self.text)

    def skip_parentheses(self) -> None:
        """Moves past the parenthesis that closes the next one, or else to the line's end."""
        text, depth = self.text, 0
        while self.position < len(text) and (char := text[self.position]) != "\n":
            self.position += 1
            depth += (char == "(") - (char == ")")
            if char == ")" and depth == 0:
                return

    def plain_words(self) -> list[str]:
        """Reads at once all the words from here on that need no unquoting."""
        text, start = self.text, self.position
        end = _search(_SPECIAL, text, start)
        words = text[start:end].split()
        if words and end < len(text) and text[end] not in "\n;&|)" and not text[end - 1].isspace():
            end -= len(words.pop())  # the last one goes on
        self.position = end
        return words

    def word(self) -> str:
        """Reads one word, and returns it without its quotes."""
        text, start, parts = self.text, self.position, []
        while self.position < len(text) and (char := text[self.position]) not in _WORD_ENDS:
            if char == "'":
                end = self.find("'", self.position + 1)
                parts.append(text[self.position + 1 : end])
                self.position = end + 1
            elif char == '"':
                parts.append(self._double_quoted())
            elif char == "\\":
                parts.append(self._escape(start))
            elif char in "$`(":
                parts.append(self.expansion())
            else:
                plain_until = _search(_SPECIAL, text, self.position + 1)
                run = text[self.position : plain_until]
                parts.append(char if char.isspace() else run.split(maxsplit=1)[0])
                self.position += len(parts[-1])
        return "".join(parts)

    def _escape(self, word_start: int) -> str:
        text, at = self.text, self.position
        rest = text[at + 1 : at + 3]
        # Nobody escapes a letter, so this is a Windows path.
        separator = at > word_start and (rest[:1].isalnum() or rest[:1] in ("_", "."))
        if not separator and at > word_start and self._is_in_windows_path(word_start, at):
            self.position += 1
            return "\\"
        self.position += 3 if rest == "\r\n" else 2
        if rest.startswith(("\n", "\r\n")):
            return ""
        return "\\" + rest[:1] if separator else rest[:1]

    def _is_in_windows_path(self, start: int, backslash: int) -> bool:
        """Whether a backslash separates or ends a path's folders, as in `cd C:\\app\\; pytest`."""
        text = self.text
        if text[backslash + 1 : backslash + 2] in ("\\", "|", "*"):  # doubled for sh, or a pattern
            return False
        head = text[start : min(backslash, start + _PATH_START_CHARS)]
        after_cd = text.endswith("cd ", 0, start) and text.startswith(";", backslash + 1)
        return after_cd or bool(re.match(_WINDOWS_PATH, head))

    def _double_quoted(self) -> str:
        text, parts = self.text, []
        start = opened = self.position + 1
        end = first_quote = self.find('"', start)
        run = text[start:end]
        if "\\" not in run and "$(" not in run and "`" not in run:
            self.position = end + 1
            return run
        special = re.compile(_SPECIAL_IN_QUOTES)
        while (end := _search(special, text, start)) < len(text) and text[end] != '"':
            parts.append(text[start:end])
            if text[end] == "\\":
                escaped = text[end + 1 : end + 2]
                ends_word = escaped == '"' and text[end + 2 : end + 3] in {"", *_WORD_ENDS}
                if ends_word and end + 1 == first_quote and self._is_in_windows_path(opened, end):
                    parts.append("\\")
                    start = end = end + 1
                    break
                parts.append(escaped if escaped in '"\\$`' else f"\\{escaped}")
                start = end + 2
            else:
                self.position = end
                parts.append(self.expansion())
                start = self.position
        self.position = end + 1
        return "".join([*parts, text[start:end]])

    def expansion(self) -> str:
        """Reads a substitution, a variable or a bracketed part of a word, which stay as typed."""
        text, start = self.text, self.position
        if text.startswith("$'", start):
            return self._c_quoted()
        if text.startswith(("(", "$(("), start):
            self.skip_parentheses()
        elif text.startswith("${", start):
            self.position = self.find("}", start) + 1
        elif not self.substitution():
            self.position += 1
        return text[start : self.position]

    def _c_quoted(self) -> str:
        text, start = self.text, self.position + 2
        end = start
        while end < len(text) and text[end] != "'":
            end += 2 if text[end] == "\\" else 1
        self.position = end + 1
        return text[start:end].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")


def _search(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.search(text, start)
    return match.start() if match else len(text)
