# Data flows one way, and each component depends only on those above it.
millrace_component(mrc_diagnostics diagnostics)
