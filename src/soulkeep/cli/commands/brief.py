import click

from soulkeep.cli.door import Door, project_option, with_door


@click.command("brief")
@click.argument("topic", default="")
@click.option("--tokens", type=click.IntRange(min=50), default=500, show_default=True, help="The budget.")
@project_option
@with_door
def command(door: Door, topic: str, tokens: int, project: str) -> None:
    """A short account of you for an agent, with what bears on TOPIC. Nothing unconfirmed is in it."""

    found = door.soul.portrait.brief(topic, tokens, project)
    door.show(found, found.text)
