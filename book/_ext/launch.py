"""Once `repository: url:` is set in _config.yml, offer each chapter on Binder and Colab."""

from docutils import nodes


def turn_on(app, config):
    options = config.html_theme_options
    if options.get("repository_url"):
        options["use_repository_button"] = True
        options["launch_buttons"] |= {
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
            "notebook_interface": "jupyterlab",
        }


def say_how_to_install(app, doctree, docname):
    """Colab, unlike Binder, does not read requirements.txt."""
    url = app.config.html_theme_options.get("repository_url")
    if url and "/chapters/" in docname:
        command = nodes.literal(text=f"%pip install git+{url}")
        note = nodes.paragraph("", "In Colab, first run ", command, classes=["figure-caption"])
        doctree.next_node(nodes.section).insert(1, note)


def setup(app):
    app.connect("config-inited", turn_on)
    app.connect("doctree-resolved", say_how_to_install)
