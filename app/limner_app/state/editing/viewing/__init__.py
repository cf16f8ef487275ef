"""The live result: computing what is looked at, comparing it, and how it is drawn and pointed at."""
