"""One pipeline on many images. The page and ``limner run`` differ only in where files come from and go."""

from limner_app.state.output.batch.jobs import Job, pair
from limner_app.state.output.batch.outcomes import STOPPED, TABLES, Outcome, summary, tables
from limner_app.state.output.batch.procedure import Procedure, prepare

__all__ = ["STOPPED", "TABLES", "Job", "Outcome", "Procedure", "pair", "prepare", "summary", "tables"]
