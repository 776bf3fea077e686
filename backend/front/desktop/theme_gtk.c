//go:build linux && desktop

// Apart from the Go file, whose preamble cgo would compile several times.
#include <gtk/gtk.h>

static gboolean apply_dark(gpointer dark) {
	// The page learns the system's theme from this property too, so the desktop's own value must come back.
	static gboolean overridden, desktops;
	const char *property = "gtk-application-prefer-dark-theme";
	GtkSettings *settings = gtk_settings_get_default();
	if (dark && !overridden) {
		g_object_get(settings, property, &desktops, NULL);
		g_object_set(settings, property, TRUE, NULL);
	} else if (!dark && overridden) {
		g_object_set(settings, property, desktops, NULL);
	}
	overridden = dark != NULL;
	return G_SOURCE_REMOVE;
}

// GTK may be called only from its own thread.
void prefer_dark(int dark) { g_idle_add(apply_dark, GINT_TO_POINTER(dark)); }
