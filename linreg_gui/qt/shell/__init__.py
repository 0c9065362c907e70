"""The main window, its menus and the frame that the workspaces share."""
