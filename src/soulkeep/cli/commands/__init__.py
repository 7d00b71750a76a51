"""The commands of `soul`, a module for each subject.

They name the API's parts as `api.PART.name`, which is imported only when it runs, so that help stays quick.
"""
