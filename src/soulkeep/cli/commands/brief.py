import click

from soulkeep.cli.context import CliContext, Command, project_option


@click.command("brief", cls=Command)
@click.argument("topic", default="")
@click.option("--tokens", type=click.IntRange(min=50), default=500, show_default=True, help="The budget.")
@project_option
def command(cli: CliContext, topic: str, tokens: int, project: str) -> None:
    """A short account of you for an agent, with what bears on TOPIC. Nothing unconfirmed is in it."""
    found = cli.soul.portrait.brief(topic, tokens, project)
    cli.show(found, found.text)
