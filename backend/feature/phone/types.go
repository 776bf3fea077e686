package phone

// Device is a phone or an emulator that adb knows.
type Device struct {
	Serial string `json:"serial"`
	// Name is the model's name, such as "Pixel 8", else the serial.
	Name string `json:"name"`
	// State is adb's word: "device" when it is ready, else "unauthorized", "offline", "no permissions" and so on.
	State    string `json:"state"`
	Emulator bool   `json:"emulator"`
	// Problem says why it is not ready and what to do, or is "".
	Problem string `json:"problem"`
	// ASCIIOnly is true for a phone that tasks can use, but on which they cannot type every text yet.
	ASCIIOnly bool `json:"asciiOnly"`
	// Default marks the phone that tasks use when they name none.
	Default bool `json:"default"`
	// HasPIN is true when tasks can unlock it with a PIN from the keychain.
	HasPIN bool `json:"hasPin"`
}

// DeviceList is what Menu → Devices shows, and the event published when it changes.
type DeviceList struct {
	Devices []Device `json:"devices"`
	// Problem says why there are no devices (no adb, or no phone) and what to do, or is "".
	Problem string `json:"problem"`
	// AdbFound is false when adb itself is missing.
	AdbFound bool `json:"adbFound"`
	// AbsentDefault is the serial of the default phone while that is not listed.
	AbsentDefault string `json:"absentDefault,omitempty"`
	// AbsentWithPIN is the serials of phones that are not listed, and whose PIN is still kept.
	AbsentWithPIN []string `json:"absentWithPin,omitempty"`
}

// EventName implements event.Event.
func (DeviceList) EventName() string { return "devices" }
