import icon from "../../../build/appicon.svg";

export function Logo({ size }: { size: number }) {
  return <img src={icon} alt="" width={size} height={size} draggable={false} />;
}

/** Once this has ended, a logo is drawn with what is around it, and not some frames later. */
export function loadLogo(): Promise<unknown> {
  return new Promise((done) => Object.assign(new Image(), { onload: done, onerror: done, src: icon }));
}
