# %% tags=["parameters"]
folder = "results/gear_rig"  # the study's results
condition = "speed"
value = "1000"
indicators = None  # feature columns to plot; by default those that best tell the classes apart
page = "report.html"  # where this page is written, so that its links lead the right way

# %%
from shaftwise.evaluation.results import StudyResults
from shaftwise.reports.blocks import show
from shaftwise.reports.pages import data, features, mistakes, scores
from shaftwise.reports.pages.condition import chosen, opening
from shaftwise.reports.site import navigation

results = StudyResults(folder)
condition, value = chosen(results, condition, value)
show(navigation(results, page=page, here=(condition, value)))
show(opening(results, condition, value))

# %%
show(features.indicators(results, {condition: value}, names=indicators))

# %%
show(scores.scores(results, f"{condition}={value}"))
show(mistakes.misjudged(results, {condition: value}))

# %%
show(data.quality(results, {condition: value}))
show(data.left_out(results))
