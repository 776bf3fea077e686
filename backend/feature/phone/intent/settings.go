package intent

import (
	"fmt"
	"strings"

	"sidepocket/backend/feature/phone/screen"
)

// pages holds actions of android.provider.Settings, without their prefix. Each only shows a page.
var pages = map[string]string{
	"wifi": "WIFI", "bluetooth": "BLUETOOTH", "airplane": "AIRPLANE_MODE", "network": "WIRELESS", "data": "DATA_USAGE", "nfc": "NFC", "vpn": "VPN",
	"location": "LOCATION_SOURCE", "display": "DISPLAY", "night": "NIGHT_DISPLAY", "sound": "SOUND", "battery": "BATTERY_SAVER",
	"storage": "INTERNAL_STORAGE", "apps": "APPLICATION", "security": "SECURITY", "accessibility": "ACCESSIBILITY",
	"date": "DATE", "language": "LOCALE", "keyboard": "INPUT_METHOD", "accounts": "SYNC", "about": "DEVICE_INFO",
}

// settings takes a page by its first word, so that "Airplane mode" and "Wi-Fi" name theirs, or an app's page by its package.
func settings(target, _ string) (Intent, error) {
	first, _, _ := strings.Cut(strings.ToLower(strings.NewReplacer("-", "", "_", " ").Replace(target)), " ")
	switch page := pages[first]; {
	case target == "":
		return of("Opened Settings.", "android.settings.SETTINGS"), nil
	case page != "":
		return of("Opened the "+first+" page of Settings.", "android.settings."+page+"_SETTINGS"), nil
	case strings.Contains(target, ".") && screen.IsPackage(target):
		return of("Opened the app's page of Settings.", "android.settings.APPLICATION_DETAILS_SETTINGS", "-d", "package:"+target), nil
	}
	return Intent{}, fmt.Errorf("the pages are %s", names(pages))
}
