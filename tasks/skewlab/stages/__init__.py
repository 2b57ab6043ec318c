"""The commands that `dvc.yaml` runs, a module each. They read and write files; the layers below do not."""
