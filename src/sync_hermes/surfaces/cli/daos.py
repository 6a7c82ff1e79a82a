import typer

group = typer.Typer(name="snapshot", help="Import the votes of a DAO from Snapshot.")
