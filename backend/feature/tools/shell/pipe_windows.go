package shell

import "os"

// leftIn has nothing to do: Windows' pipes take no deadline, so they are read to their end.
func leftIn(*os.File) []byte { return nil }
