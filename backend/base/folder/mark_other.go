//go:build !darwin && !windows

package folder

// MarkDownloaded does nothing, since this system checks no mark.
func MarkDownloaded(string) error { return nil }
