-- What share of each profile goes to casts and layout changes?
-- params: path = "%"
SELECT path, device, share, cast_share, layout_share FROM profile_overheads WHERE path LIKE $path ORDER BY share DESC, path;
