"""The `evimart` command. Subcommands import libraries lazily, so that help is instant."""

import sys

import click

from evimart.cli.dashboard import dashboard
from evimart.cli.export import export
from evimart.cli.init import init
from evimart.cli.report import report
from evimart.cli.responders import responders
from evimart.cli.score import score
from evimart.cli.simulate import simulate
from evimart.cli.train import train
from evimart.cli.trials import trials
from evimart.cli.validate import validate
from evimart.errors import InputError, RunError, convert_path_error


class _InterruptibleGroup(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nStopped. The last published results are unchanged.", err=True)
            ctx.exit(1)


@click.group(cls=_InterruptibleGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evimart")
def evimart() -> None:
    """Clinical evidence as tables in DuckDB, built by dbt."""


evimart.add_command(dashboard)
evimart.add_command(export)
evimart.add_command(init)
evimart.add_command(report)
evimart.add_command(responders)
evimart.add_command(score)
evimart.add_command(simulate)
evimart.add_command(train)
evimart.add_command(trials)
evimart.add_command(validate)


def main() -> None:
    try:
        evimart()
    except (InputError, RunError, OSError) as error:
        if isinstance(converted := convert_path_error(error), InputError):
            click.echo(f"Error: {converted}", err=True)
            sys.exit(2)
        click.echo(f"The run failed. Earlier results are unchanged.\n{error}", err=True)
        sys.exit(1)
