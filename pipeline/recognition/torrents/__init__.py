"""The stages of `planner.make_plan`: sort the files, read the names, place films or episodes."""
