def clip(text: str, limit: int) -> str:
    """Shorten text to `limit` characters (80 or more), keeping its start and more of its end."""
    if len(text) <= limit:
        return text
    room = limit - 40  # the rest is for the notice
    head = room // 3
    tail = room - head
    return f"{text[:head]}\n[{len(text) - room} characters cut]\n{text[-tail:]}"
