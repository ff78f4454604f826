# agentkit answer, format 1
import posixpath


def authorise_edit(path, editable):
    if posixpath.normpath(path.replace("\\", "/")) not in editable:
        return f"Only {editable}"
