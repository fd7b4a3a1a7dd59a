"""Drop the scripts of Thebe, which the book does not use and which log an error on every page."""


def drop_thebe(app, pagename, templatename, context, doctree):
    for key in ("script_files", "css_files"):
        context[key][:] = [
            asset
            for asset in context[key]
            if "thebe" not in f"{asset.filename} {asset.attributes.get('body')}".lower()
        ]


def setup(app):
    app.connect("html-page-context", drop_thebe, priority=900)
