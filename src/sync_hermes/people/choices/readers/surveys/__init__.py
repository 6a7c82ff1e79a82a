"""Works out what each column of a survey's export is, from its header and from what it holds."""
