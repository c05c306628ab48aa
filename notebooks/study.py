# %% tags=["parameters"]
folder = "results/iris"  # the study's results
indicators = None  # feature columns to plot; by default those that best tell the classes apart
page = "report.html"  # where this page is written, so that its links lead the right way

# %%
from shaftwise.evaluation.results import StudyResults
from shaftwise.reports.blocks import show
from shaftwise.reports.pages import data, features, mistakes, scores, study
from shaftwise.reports.site import navigation

results = StudyResults(folder)
show(navigation(results, page=page))
show(study.opening(results))

# %%
show(scores.scores(results))
show(scores.published(results))
show(scores.scores_by_condition(results, page=page))

# %%
show(mistakes.confusion(results))
show(mistakes.misjudged(results))

# %%
show(study.experiments(results))
show(features.indicators(results, names=indicators))

# %%
show(data.data(results))
show(data.left_out(results))
show(data.provenance(results))
