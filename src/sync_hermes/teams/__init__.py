"""What a team decides together: its views, questions, decision log and A2A tasks."""
