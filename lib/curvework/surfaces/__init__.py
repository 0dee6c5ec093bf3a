"""Models in which two predictors act together: moderation and response surfaces."""
