import typer

group = typer.Typer(name="person", help="Merge two handles of one person.")
