"""The smallest inputs on which each job runs."""

EXPORT = "TY  - JOUR\nTI  - A simulated trial of one drug against another\nPY  - 2020\nER  - \n"
TABLE = "a,y,x\n1,1,3\n0,1,4\n"
STUDY = "table: t.csv\ntreatment: a\ntreated: 1\noutcome: y\nsuccess: 1\ncovariates: [x]\n"


def write_inputs(directory):
    """Write one.ris, t.csv and study.yml."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in {"one.ris": EXPORT, "t.csv": TABLE, "study.yml": STUDY}.items():
        (directory / name).write_text(text)
    return directory
