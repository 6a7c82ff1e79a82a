import typer

commands = typer.Typer()
team_commands = typer.Typer()
