"""`OUT/report.html`: one file that opens offline. Importing this package is cheap; `page` makes the report."""

REPORT_FILE = "report.html"
STUDY_FILES = {"evaluation": "evaluation.json", "constraints": "constraints/study.json"}
