"""What the user typed, out of the parts of their message."""

from hardwon_transcripts._payloads import Payload, text


def typed(parts: list[Payload]) -> str:
    """Attached files and plugins' context are synthetic parts."""
    own = [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    prompt = "\n".join(text(part, "text") for part in own).strip()
    inner = prompt[1:-1]
    # `opencode run` puts an argument that has spaces in quotes.
    if prompt == f'"{inner}"' and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt
