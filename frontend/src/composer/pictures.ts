import { useEffect } from "react";

import { attempt, toast } from "../ui/toast";
import { changeDraft } from "./drafts";

export const pictureTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const largestMegabytes = 30;

/** Adds pasted, dropped or picked files to a draft, and says why for any that it cannot take. */
export function attachPictures(session: number, files: Iterable<File>) {
  for (const file of files) {
    if (!pictureTypes.includes(file.type)) {
      toast("warning", `${file.name} is not a PNG, JPEG, GIF or WebP picture. To attach a file of the folder, type @.`);
    } else if (file.size > largestMegabytes * 2 ** 20) {
      toast("warning", `${file.name} is larger than ${largestMegabytes} MB. Attach a smaller copy.`);
    } else {
      attempt(attach(session, file));
    }
  }
}

async function attach(session: number, file: File) {
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  changeDraft(session, ({ pictures }) => ({ pictures: [...new Set([...pictures, url])] }));
}

/** Takes the pictures of a paste. WebKitGTK leaves them out of the event, but lets the page read them while it lasts. */
export function pastePictures(session: number, pasted: DataTransfer) {
  if (pasted.files.length > 0) attachPictures(session, pasted.files);
  else if (!pasted.types.includes("text/plain") && isSecureContext) attempt(readClipboard(session));
}

async function readClipboard(session: number) {
  for (const item of await navigator.clipboard.read()) {
    const type = pictureTypes.find((each) => item.types.includes(each));
    if (type) attachPictures(session, [new File([await item.getType(type)], "The pasted picture", { type })]);
  }
}

/** Takes pictures that are dropped anywhere in the window. */
export function useDroppedPictures(session: number) {
  useEffect(() => {
    const onDrop = (event: DragEvent) => attachPictures(session, event.dataTransfer?.files ?? []);
    window.addEventListener("drop", onDrop);
    return () => window.removeEventListener("drop", onDrop);
  }, [session]);
}

export function base64Of(dataURL: string): string {
  return dataURL.slice(dataURL.indexOf(",") + 1);
}
