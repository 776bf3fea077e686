package folder

import "os"

// MarkDownloaded puts a file in the Internet zone, so that SmartScreen checks it and Office opens it in Protected View.
func MarkDownloaded(path string) error {
	return os.WriteFile(path+":Zone.Identifier", []byte("[ZoneTransfer]\r\nZoneId=3\r\n"), 0o600)
}
