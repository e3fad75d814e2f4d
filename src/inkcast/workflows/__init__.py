"""One module per user task. They return results and print nothing."""
