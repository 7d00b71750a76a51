import pytest


@pytest.fixture
def whatsapp(tmp_path):
    """Write an Android export, or with `ios` an iPhone's. A row is (date and time, speaker, text)."""

    def write(name, *rows, ios=False):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True, parents=True)
        lines = (
            f"[{when}:{17 + turn % 40}] {who}: {text}" if ios else f"{when} - {who}: {text}"
            for turn, (when, who, text) in enumerate(rows)
        )
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def texts(run):
    """The stored messages, as the command lists them."""
    return lambda *flags, **options: [m["text"] for m in run("messages", "--json", *flags, **options).json]
