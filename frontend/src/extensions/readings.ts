import { Extensions } from "../api";
import { refresh } from "../api/cache";
import { followed, fresh, list } from "../api/queries";

export const readings = {
  modules: followed(["extensions", "modules"], () => list(Extensions.List())),
  installed: fresh(["extensions", "installed"], () => list(Extensions.Installed())),
  usage: (name: string) => ({ ...fresh(["extensions", "usage", name], () => Extensions.Inspect(name)), gcTime: 0 }),
  folder: fresh(["extensionFolder"], () => Extensions.Folder()),
  source: followed(["gallery", "source"], () => Extensions.GallerySource()),
  index: fresh(["gallery", "index"], async () => {
    const index = await Extensions.Browse();
    // The index may have revoked something.
    await refreshModules();
    return index;
  }),
};

export function refreshModules() {
  return refresh(["extensions"]);
}
