"""The site's settings. `make docs` builds it in site/, with no network."""

from pygments.lexers import BashLexer
from sphinx.highlighting import lexers

project = html_title = "lowbudget"
root_doc = "contents"  # The menu has a file of its own, so that index.md also reads well as plain Markdown.
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton"]

myst_heading_anchors = 3
lexers["console"] = BashLexer()  # `console` marks the commands that the tests cannot run.
copybutton_exclude = ".linenos, .gp, .go"

default_role = "code"  # Docstrings put code between single backticks.
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["style"]
html_css_files = ["site.css"]
html_show_search_summary = False  # It cannot be fetched when the site is opened from a folder.
html_copy_source = html_show_copyright = html_show_sphinx = False
