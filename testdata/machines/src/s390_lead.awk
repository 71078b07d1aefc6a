# From "readelf -rW" of an s390 module, the size of the GOT and PLT that the loader puts first.
$3 ~ /GOT/ && !got[$5]++ { size += 8 }
$3 ~ /PLT/ && !plt[$5]++ { size += 22 }
END { print int((size + 7) / 8) * 8 }
